"""Classifies the value names in an op's header as region arguments (binders) or uses.

Custom syntax is free-form, so the classification depends on how a name is written:

    scf.for %i = %lo ...        iter_args(%sum = %zero)        scf.forall (%i, %j) in ...
    with(%outer as %inner: T)   func.func @f(%x: T)            count(%x: T)
    affine.for %i loc(...) = 0

For ops whose syntax is known the result is certain. For any other op a name is only a possible
binder, and `values` decides by whether the name is already visible.
"""

import re
from collections.abc import Iterator
from enum import Enum, auto

from . import op_names
from .op_names import build_name_pattern
from .tokens import REGION_MARKER


class Binding(Enum):
    """The confidence that a name in a header defines a region argument, highest first."""

    CERTAIN = auto()
    LIKELY = auto()
    #: `private(%x)`: written like a use, in a position that may also declare an unused argument.
    AMBIGUOUS = auto()
    #: Written like a use. A binder only if undefined outside the op and used inside it.
    UNLIKELY = auto()


_FUNCTION = re.compile(rf"(?>\w++\.)*+{build_name_pattern(op_names.SIGNATURE_MNEMONICS)}")

#: The number of characters after the last name that can affect its classification.
_LOOKAHEAD = 100
_LIST = r"%0(?>\s*+,\s*+%0)"
_EQUALS = r"\s*+=(?![=>])"
_HEADER_TOKEN = re.compile(
    rf"(?P<tuple>\(\s*+{_LIST}*+\s*+\)(?={_EQUALS}\s*+\((?!\s*+%0\s*+:)|\s*+in\b))"
    rf"|(?P<assigned>%0(?={_EQUALS}|\s++(?:in\s++%0|in\s*+[(\[]|loc\())|\b(?:as|case)\s++%0)"
    r"|(?P<mapped>(?<=%0)\s*+->\s*+%0)"
    r"|(?P<tied>%0(?=\s++as\s++[^%]))"
    r"|(?P<used>(?:(?<=%0)\s*+=|\bto|\bstep)\s*+%0|=\s*+%0(?!\s*+:)"
    r"|%0(?=\s*+#|\s++as\b)|\{%0[^{}]*+\})"
    rf"|(?P<plain>{_LIST}++(?!{_EQUALS}))"
    r"|(?P<typed>%0(?=\s*+:))|(?P<sole>%0)"
    r"|(?P<operands>(?<![@.\w])(?:ins|outs|inits)\s*+\(|\^[\w$.-]++\s*+\()"
    r"|(?P<bounds>(?<![@.\w])(?:to|step|in|init)\s*+\()"
    r"|(?P<open>[(\[])|(?P<close>[)\]])|(?P<other>\w{8,}+)"
)


#: The rest of `%i : T = %lo` and of `%x : T in %list`.
_TYPED_ASSIGNED = re.compile(r"\s*+:[^=%{]{0,200}?(?:=\s*+(?:%0|[0-9]++\s++to\b)|\bin\b)")


def find_bindings(code: str, name: str, start: int, defines_symbol: bool) -> dict[int, Binding]:
    """Return the binding of each header name that may not be a use, by its offset in `code`.

    `code` is the masked template text of an op called `name`, whose operands begin at `start`.
    """
    header_end = code.rfind(REGION_MARKER)
    is_function = _FUNCTION.fullmatch(name) is not None
    is_known = name.startswith(op_names.KNOWN_HEADER_DIALECTS) or name in op_names.KNOWN_HEADER_OPS
    names = list(_scan_header_names(code, start))
    is_signature = is_function or (
        defines_symbol and any(name[1:] == ("typed", "(") for name in names)
    )
    found = {}
    for offset, spelling, bracket in names:
        if offset > header_end >= 0:
            binding = Binding.LIKELY if spelling == "tied" else None
        elif header_end < 0 and is_known and not is_function:
            # An incomplete loop, whose region is not typed yet.
            binding = Binding.LIKELY if spelling in ("tuple", "assigned") else None
        elif header_end < 0:
            binding = _classify_without_region(spelling, bracket, is_signature)
        elif is_function and spelling == "typed" and bracket in ("(", "first"):
            binding = Binding.CERTAIN
        elif is_known:
            binding = _classify_in_known_header(spelling, bracket, name)
        else:
            binding = _classify_in_unknown_header(spelling, bracket)
        if binding is not None:
            found[offset] = binding
    return found


def _classify_in_known_header(spelling: str, bracket: str, name: str) -> Binding | None:
    if spelling == "typed" and bracket == "(":
        # Elsewhere, as in `scf.reduce(%x : T)`, these are operands.
        return Binding.CERTAIN if name.startswith(op_names.TYPED_ARGUMENT_DIALECTS) else None
    return Binding.CERTAIN if spelling in ("tuple", "assigned") else None


def _classify_in_unknown_header(spelling: str, bracket: str) -> Binding | None:
    if spelling in ("tuple", "assigned", "mapped", "tied") or (
        spelling == "typed" and bracket in ("(", "[", "first")
    ):
        return Binding.LIKELY
    if bracket == "bounds" and spelling == "typed":
        return Binding.AMBIGUOUS
    if bracket in ("operands", "bounds"):
        return None
    return Binding.AMBIGUOUS if bracket == "(" else Binding.UNLIKELY


def _classify_without_region(spelling: str, bracket: str, is_signature: bool) -> Binding | None:
    """Classify a name in an op with no region: a declared argument or a tied result's name."""
    is_bound = spelling in ("tuple", "tied") or (spelling == "assigned" and bracket != "")
    if is_signature:
        return Binding.LIKELY if spelling == "typed" else Binding.AMBIGUOUS
    return Binding.LIKELY if is_bound else None


def _scan_header_names(code: str, start: int) -> Iterator[tuple[int, str, str]]:
    """Yield the offset, syntax class and enclosing bracket of each name that may not be a use."""
    brackets = [""]
    for token in _HEADER_TOKEN.finditer(code, start, code.rfind("%") + _LOOKAHEAD):
        spelling, text = token.lastgroup or "", token[0]
        if spelling == "open":
            # A bracket directly after the op name usually holds operands.
            brackets.append("first" if token.start() == start else text)
        elif spelling in ("operands", "bounds"):
            brackets.append(spelling)
        elif spelling == "close":
            del brackets[max(len(brackets) - 1, 1) :]
        elif (
            spelling == "typed" and len(brackets) == 1 and _TYPED_ASSIGNED.match(code, token.end())
        ):
            yield token.start(), "assigned", ""
        elif spelling not in ("used", "other"):
            for at, char in enumerate(text, token.start()):
                if char == "%":
                    yield at, spelling, brackets[-1]
