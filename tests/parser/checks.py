"""Shared helpers of the parser tests: cursor marks, tree snapshots and random edits."""

from textwrap import dedent

from mlir_lens.parser import (
    Document,
    Span,
    find_syntax_errors,
    find_unresolved_uses,
    resolve_alias,
    resolve_block,
    resolve_symbol,
    resolve_valid_use,
    resolve_value,
)

CURSOR = "‸"

FRAGMENTS = (
    *'{}{}{}()[]<>",:=%^#@ \t\n\n\n\r7x',
    "\r\n",
    "//",
    "{\n",
    "}\n",
    "  }\n",
    "    }\n",
    "} else {\n",
    "// -----\n",
    "\n// -----// IR Dump After CSE (cse) //----- //\n",
    "#map = affine_map<(d0) -> (d0)>\n",
    "%0 = ",
    "%a, %b,\n",
    "    %x =\n",
    "    %c0 = arith.constant 0 : index\n",
    "    scf.if %c {\n",
    '"a.b"() ({\n',
    "}) : () -> ()\n",
    "^bb1(%x: i32):\n",
    "func.func @f(%x: i32) {\n",
    "    key = 1,\n",
    "{-#\n",
    "#-}\n",
    "return",
    " loc(#map)",
    "é𝛼",
)


def parse_marked_text(text):
    """Return the document of the dedented `text`, and the position of each cursor mark in it."""
    text = dedent(text).removeprefix("\n")
    positions = []
    while CURSOR in text:
        before = text[: text.index(CURSOR)]
        positions.append((before.count("\n"), len(before.rpartition("\n")[2])))
        text = text.replace(CURSOR, "", 1)
    return Document(text), positions


def collect_ops(document):
    return [op for section in document.sections for op in section.walk_ops()]


def collect_errors(document):
    """Return the start and the message of each syntax error and undefined value in `document`."""
    found = [
        (diagnostic.span.start, diagnostic.message)
        for section in document.sections
        for batch in find_syntax_errors(section)
        for diagnostic in batch
    ]
    for op in collect_ops(document):
        found += [
            (op.get_name_span(i).start, f"undefined {op.names[i]}")
            for i in find_unresolved_uses(op)
        ]
    return sorted(found)


def snapshot_document(document):
    """Return the tree, name resolutions and errors of `document` as comparable data."""

    def get_op_start(op):
        return op and op.start

    def get_value_key(value):
        return value and (value[0].start, *value[1:])

    snapshot = [(section.span, section.banner) for section in document.sections]
    for op in collect_ops(document):
        template, indices = op.template, range(len(op.names))
        snapshot += [
            (
                op.kind,
                op.span,
                op.text,
                op.parse_error,
                get_op_start(op.parent.op),
                op.parent.find_index(op),
            ),
            [(region.span, [*map(get_op_start, region.labels)]) for region in op.regions],
            [get_value_key(resolve_value(op, index)) for index in indices],
            [get_value_key(resolve_valid_use(op, index)) for index in indices],
            [get_op_start(resolve_alias(op, alias.text)) for alias in op.aliases],
            [get_op_start(resolve_block(op, label.text)) for label in template.labels],
            [get_op_start(resolve_symbol(op, symbol)) for symbol in template.symbols],
        ]
    return [*snapshot, collect_errors(document)]


def generate_random_edit(document, rng):
    """Return a span of `document` and its new text: a keystroke, paste, deletion or copy."""
    line = rng.randrange(document.line_count)
    length = len(document.get_line(line))
    start = line, rng.choice((0, length, rng.randint(0, length)))
    lines = Span((line, 0), (line + rng.choice((1, 1, 2, 5)), 0))
    choice = rng.random()
    if choice < 0.5:
        return Span(start, start), rng.choice(FRAGMENTS)
    if choice < 0.7:
        return Span((line, max(start[1] - rng.choice((1, 1, 4)), 0)), start), ""
    if choice < 0.8:
        return lines, ""
    if choice < 0.9:
        target = rng.choice((line, rng.randrange(document.line_count))), 0
        return Span(target, target), document.get_text(lines)
    return Span(start, (line + rng.randrange(3), length)), rng.choice(FRAGMENTS)
