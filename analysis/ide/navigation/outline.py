"""The outline: the passes of a dump, and the modules, functions, globals and aliases of a file."""

from collections.abc import Iterator
from enum import Enum, auto
from itertools import count
from typing import NamedTuple

from ....parser import Banner, Document, Kind, Op, Section, Span, get_defined_name
from ....parser.ops import Trait, get_canonical_name, get_trait_keyword, get_traits
from .batches import split_batches
from .names import get_name_defined_by
from .passes import get_function_names
from .signatures import get_definition_detail

_MODULE_KEYWORD = get_trait_keyword(Trait.MODULE)


class EntryKind(Enum):
    PASS = auto()
    MODULE = auto()
    FUNCTION = auto()
    GLOBAL = auto()
    ATTRIBUTE_ALIAS = auto()
    TYPE_ALIAS = auto()


class OutlineEntry(NamedTuple):
    name: str
    detail: str
    kind: EntryKind
    span: Span
    name_span: Span
    parent: "OutlineEntry | None"

    @property
    def depth(self) -> int:
        depth, entry = 0, self.parent
        while entry:
            depth, entry = depth + 1, entry.parent
        return depth


def build_outline(document: Document) -> Iterator[list[OutlineEntry]]:
    """Yield batches of the entries of `document` in source order, parents before children."""
    pass_numbers = count(1)
    for section in document.sections:
        root = section.banner and _create_pass_entry(section, section.banner, next(pass_numbers))
        yield [root] if root else []
        parent = root
        for ops in split_batches(section.walk_ops()):
            for op in [op for op in ops if _may_be_listed(op)]:
                start = op.start
                while parent and parent is not root and parent.span.end <= start:
                    parent = parent.parent
                if entry := _create_entry(op, parent):
                    yield [entry]
                    parent = entry
            yield []


def _may_be_listed(op: Op) -> bool:
    source = op.source
    if op.kind is Kind.ALIAS:
        # Debug information adds a location alias for nearly every op.
        return "= loc(" not in source
    return "@" in source or _MODULE_KEYWORD in source or "sym_name" in source


def _create_entry(op: Op, parent: OutlineEntry | None) -> OutlineEntry | None:
    if op.kind not in (Kind.OPERATION, Kind.ALIAS):
        return None
    if name := get_name_defined_by(op):
        label = name.text.removeprefix("@").strip() or '""'
        return OutlineEntry(
            label, get_definition_detail(op), _classify_entry(op), op.span, name.span, parent
        )
    template = op.template
    if Trait.MODULE in get_traits(get_canonical_name(op)):
        name_span = op.get_span(template.name_start, template.name_end)
        return OutlineEntry("module", "", EntryKind.MODULE, op.span, name_span, parent)
    return None


def _classify_entry(op: Op) -> EntryKind:
    name = op.template.name
    if op.kind is Kind.ALIAS:
        return EntryKind.TYPE_ALIAS if name.startswith("!") else EntryKind.ATTRIBUTE_ALIAS
    traits = get_traits(name)
    if Trait.ENTRY_POINT_LIKE in traits:
        return EntryKind.FUNCTION
    return EntryKind.MODULE if op.regions and Trait.GLOBAL_LIKE not in traits else EntryKind.GLOBAL


def _create_pass_entry(section: Section, banner: Banner, number: int) -> OutlineEntry:
    """Return a pass entry, whose target is from `banner` or else the first op of `section`."""
    op_name, symbol = banner.op_name, banner.symbol
    dumped = next((op for op in section.items if op.kind is Kind.OPERATION), None)
    if dumped and not op_name:
        op_name, symbol = dumped.template.name, get_defined_name(dumped) or ""
    # Editors search the name only, so the flag and the function are part of it.
    name = f"{number}. {banner.when} {banner.pass_name}"
    if banner.argument:
        name += f" ({banner.argument})"
    functions = [each for each in get_function_names(section) if each != symbol]
    target = symbol or op_name
    if len(functions) == 1:
        target = f"{functions[0]} in {target}"
    elif functions:
        target += f" with {functions[0]} and {len(functions) - 1} more"
    if target:
        name += f" on {target}"
    detail = op_name if symbol else ""
    banner_span = Span(section.start, (section.line, len(section.lines[section.line])))
    return OutlineEntry(name, detail, EntryKind.PASS, section.span, banner_span, None)
