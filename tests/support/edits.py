"""Random edits of MLIR text, and a module in which many diagnostics depend on distant lines."""

import re

from mlir_lens.parser import Span

LINKED_MODULE = """\
#tile = affine_map<(d0) -> (128 - d0, 16)>
#digit = affine_map<(d0) -> ((d0 mod 32) mod 4)>
#same = #digit
!word = i32
!buffer = memref<64xf32>
module {
  func.func private @scale(%x: index) -> index {
    %c4 = arith.constant 4 : index
    %low = arith.remui %x, %c4 : index
    %scaled = arith.muli %x, %c4 : index
    return %scaled : index
  }
  func.func private @zero() -> !word {
    %zero = arith.constant 0 : !word
    return %zero : !word
  }
  func.func @tiles(%n: index, %m: !buffer, %w: !word) {
    %c0 = arith.constant 0 : index
    %c16 = arith.constant 16 : index
    %c128 = arith.constant 128 : index
    %divisor = call @zero() : () -> !word
    %quotient = arith.divsi %w, %divisor : !word
    scf.for %i = %c0 to %c128 step %c16 {
      %size = affine.min #tile(%i)
      %row = func.call @scale(%i) : (index) -> index
      %lane = arith.remui %row, %c16 : index
      %kept = arith.minui %i, %c128 : index
      test.use %kept, %size : index, index
    }
    scf.for %i = %c0 to %c128 step %c16 {
      %load = memref.load %m[%i] : !buffer
      %half = affine.apply affine_map<(d0) -> (d0 * 2)>(%n)
      %whole = affine.apply affine_map<(d0) -> (d0 floordiv 2)>(%half)
      %last = affine.apply #same(%n)
    }
    %small = arith.cmpi ult, %n, %c16 : index
    %chosen = scf.if %small -> index {
      %clamped = arith.minui %n, %c16 : index
      %never = arith.cmpi ugt, %n, %c128 : index
      scf.if %never {
        test.use %n : index
      }
      scf.yield %c0 : index
    } else {
      scf.yield %c0 : index
    }
    %ratio = arith.divui %n, %chosen : index
    affine.for %j = 0 to 8 {
      %bound = affine.min affine_map<(d0) -> (d0 * 2, 99)>(%j)
      %next = affine.apply affine_map<()[s0] -> (s0 + 1)>()[%bound]
    }
    cf.assert %small, "too large"
    %rest = arith.remui %n, %c128 : index
    return
  }
  func.func @blocks(%n: index) -> index {
    %c0 = arith.constant 0 : index
    %c4 = arith.constant 4 : index
    %c128 = arith.constant 128 : index
    cf.br ^head(%c0 : index)
  ^head(%i: index):
    %more = arith.cmpi slt, %i, %c128 : index
    cf.cond_br %more, ^body, ^exit
  ^body:
    %lane = arith.remsi %i, %c4 : index
    %next = arith.addi %i, %c4 : index
    cf.br ^head(%next : index)
  ^exit:
    %done = arith.cmpi sge, %i, %c128 : index
    return %i : index
  }
}
"""

# A token of one kind is replaced with another one of that kind from the text.
_TOKEN_KINDS = [
    re.compile(pattern)
    for pattern in (
        *(r"%\w+", r"%\w+", r"(?<![\w%#])\d+\b", r"(?<![\w%#])\d+\b"),
        *(r"[#!]\w+\b(?![.<])", r"@\w+", r"\^\w+", r"\b(?:index|i32|i64)\b|!word"),
        *(r"\b[su][lg][te]\b", r"\barith\.\w+i\b", r"func\.func (?:private )?"),
    )
]
_INSERTED_LINES = [
    "",
    "// -----",
    "// expected-error @+2 {{message}}",
    "// expected-warning @below {{message}}",
    "// mlir-lens: ignore[fold-op, fold-min-max, undefined-value]",
    "test.use #digit",
    "}",
    "%broken = 17",
]


def create_random_edit(rng, lines):
    """Return the span and the text of an edit. Most edits leave the syntax valid."""
    row, choice = rng.randrange(max(len(lines) - 1, 1)), rng.random()
    if choice < 0.54:
        pattern = rng.choice(_TOKEN_KINDS)
        tokens = [(n, each) for n, line in enumerate(lines) for each in pattern.finditer(line)]
        if tokens:
            index = rng.randrange(len(tokens))
            row, token = tokens[index]
            _, replacement = rng.choice(tokens[max(index - 12, 0) : index + 6])
            return Span((row, token.start()), (row, token.end())), replacement[0]
    start = (row, 0)
    if choice < 0.66:  # As while typing: the line is cut, or has a stray token.
        position, end = (row, rng.randint(0, len(lines[row]))), (row, len(lines[row]))
        if rng.random() < 0.5 and not {"{", "}"} & set(lines[row]):
            return Span(position, end), ""
        return Span(position, position), rng.choice([" = ", "(", "]", '"'])
    if choice < 0.76 and lines[row].count("{") == lines[row].count("}"):
        return Span(start, (row + 1, 0)), ""
    if choice < 0.78:
        return Span(start, start), "  "
    if choice < 0.84:  # Delete, paste or overwrite several statements, with their regions.
        end = (_find_balanced_end(rng, lines, row) if rng.random() < 0.6 else row, 0)
        first = rng.choice([row, row, rng.randrange(max(len(lines) - 1, 1))])
        pasted = lines[first : _find_balanced_end(rng, lines, first)] if rng.random() < 0.7 else []
        return Span(start, end), "".join(line + "\n" for line in pasted)
    other = rng.choice(lines[max(row - 10, 0) : row + 10])
    if choice > 0.92 or other.count("{") != other.count("}"):
        other = rng.choice(_INSERTED_LINES)
    return Span(start, start), other + "\n"


def _find_balanced_end(rng, lines, first):
    """Return a line such that the braces from `first` up to it match, or else `first`."""
    ends, depth = [first], 0
    for row in range(first, len(lines) - 1):
        depth += lines[row].count("{") - lines[row].count("}")
        if depth < 0 or len(ends) > 3:
            break
        if depth == 0:
            ends.append(row + 1)
    return rng.choice(ends[1:] or ends)


def get_undo_edit(document, span, text):
    """Return the edit that reverts replacing `span` of `document` with `text`."""
    row, column = span.start
    end = (row + text.count("\n"), 0) if text.endswith("\n") else (row, column + len(text))
    return Span(span.start, end), document.get_text(span)
