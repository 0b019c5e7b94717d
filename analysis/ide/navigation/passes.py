"""The passes of a dump, and the copies of a function in them."""

import re
from collections.abc import Generator, Hashable
from typing import TypeVar

from ....parser import Document, Kind, Op, Section, get_defined_name
from ....parser.ops import Trait, expand_nested_aliases, get_traits, parse_op

T = TypeVar("T")
Steps = Generator[None, None, T]
"""A computation that yields between short steps, and returns a `T`."""

_OP_NAME = re.compile(r'[\s"]*+([\w.$]*+)')
_SECTIONS_PER_STEP = 20


def run_to_completion(steps: Steps[T]) -> T:
    try:
        while True:
            next(steps)
    except StopIteration as finished:
        result: T = finished.value
        return result


def is_in_dump(document: Document, section: Section) -> bool:
    """Return whether `section` has a banner, or is the compiler's output after one that has."""
    if section.banner:
        return True
    is_unmarked = section.line > 0 and "// -----" not in section.lines[section.line]
    return is_unmarked and document.get_section_at(section.line - 1).banner is not None


def get_pass_label(section: Section) -> str:
    """Return the pass of `section` without its C++ namespace."""
    banner = section.banner
    if banner is None:
        return "output"
    name = banner.pass_name if "<" in banner.pass_name else banner.pass_name.rpartition("::")[2]
    return name if banner.when == "After" else f"before {name}"


def get_op_key(op: Op) -> Hashable:
    """Return the text of `op` without value names, and with its aliases expanded."""
    template = op.template
    if op.kind is Kind.LABEL:
        return template.text[template.name_end :].strip()
    text = template.text[template.name_end :]
    return parse_op(op).name, (template.aliases and expand_nested_aliases(op, text)) or text


def get_function(op: Op) -> Op | None:
    """Return the outermost function around `op`, or else the innermost symbol or outermost op."""
    ancestors = [each for each in op.walk_outwards() if each.regions]
    functions = [each for each in ancestors if _is_function(each)]
    if functions:
        return functions[-1]
    return next(filter(get_defined_name, ancestors), ancestors[-1] if ancestors else None)


def find_functions(section: Section) -> list[Op]:
    """Return the ops of `section` that have regions and are not inside a function."""
    found, pending = [], [section.items]
    while pending:
        for op in pending.pop():
            if op.regions and op.kind is Kind.OPERATION:
                found.append(op)
                if not _is_function(op):
                    pending += (region.items for region in op.regions)
    return found


def get_function_names(section: Section) -> list[str]:
    """Return the symbols of the functions that have a body in `section`, in source order."""
    functions = sorted(filter(_is_function, find_functions(section)), key=lambda op: op.start)
    return [name for name in map(get_defined_name, functions) if name]


class FunctionIndex:
    """The copies of each function of one version of `document`, found on demand."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self._indices = {section: index for index, section in enumerate(document.sections)}
        self._functions: dict[Section, list[Op]] = {}
        self._adjacent: dict[tuple[Op, int], list[Op]] = {}

    def find_adjacent_copies(self, function: Op, direction: int) -> Steps[list[Op]]:
        """Return the copies of `function` in the nearest section that has any.

        `direction` is -1 for an earlier section, and 1 for a later one. Several are ambiguous.
        """
        if (function, direction) not in self._adjacent:
            sections = self._document.sections
            copies: list[Op] = []
            index = self._indices[function.parent.section] + direction
            while 0 <= index < len(sections) and not copies:
                if is_in_dump(self._document, sections[index]):
                    copies = self._find_copies(function, sections[index])
                index += direction
                if not index % _SECTIONS_PER_STEP:
                    yield
            self._adjacent[function, direction] = copies
        return self._adjacent[function, direction]

    def _find_copies(self, function: Op, section: Section) -> list[Op]:
        if section not in self._functions:
            self._functions[section] = find_functions(section)
        name = get_defined_name(function)
        substring = name[1:] if name else function.template.name
        copies = [
            op
            for op in self._functions[section]
            if substring in op.source
            and get_defined_name(op) == name
            and (
                _is_function(op)
                if _is_function(function)
                else op.template.name == function.template.name
            )
        ]
        # A pass may rename a module, so its name decides only between several copies.
        path = _get_symbol_path(function)
        nested = [op for op in copies if _is_same_path(path, _get_symbol_path(op))]
        return nested or copies


def _is_function(op: Op) -> bool:
    # The pattern avoids building a template for each function of a large dump.
    name = _OP_NAME.match(op.source)
    return name is not None and Trait.FUNCTION_LIKE in get_traits(name[1])


def _get_symbol_path(function: Op) -> list[str]:
    return [name for name in map(get_defined_name, function.walk_outwards()) if name]


def _is_same_path(lhs: list[str], rhs: list[str]) -> bool:
    """Compare the inner symbols only, as a pass prints just the op that it runs on."""
    return all(left == right for left, right in zip(lhs, rhs, strict=False))
