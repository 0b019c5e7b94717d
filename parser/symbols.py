"""Resolves block, alias and symbol names to their definitions."""

import re

from .occurrences import NameOccurrence, Role
from .op_names import FUNCTION_MNEMONIC, MODULE_MNEMONIC
from .scopes import get_defined_name, get_symbol_table
from .tree import Kind, Op, Region

_ALIAS_HEAD = re.compile(r"[^=]*+=?\s*+(?:type\s++)?")


def resolve_block(op: Op, name: str) -> Op | None:
    """Return the label that defines the block `name` in the parent region of `op`."""
    return _find_first_definition(op.parent, name)


def resolve_alias(op: Op, name: str) -> Op | None:
    """Return the definition of the alias `name` in the section of `op`."""
    return _find_first_definition(op.parent.section, name)


def resolve_certain_alias(op: Op, name: str) -> Op | None:
    """As `resolve_alias`, but None if the alias is redefined, malformed or defined after `op`."""
    definitions = get_symbol_table(op.parent.section).get(name, ())
    if len(definitions) != 1 or (alias := definitions[0]).has_parse_error:
        return None
    is_visible = alias.start < op.start or alias.template.text.startswith(
        "loc", get_alias_body(alias)[0]
    )
    return alias if is_visible else None


def get_alias_body(alias: Op) -> tuple[int, int]:
    """Return the start and end template offsets of the right-hand side of `alias`."""
    head = _ALIAS_HEAD.match(alias.template.text)
    assert head is not None
    return head.end(), len(alias.template.text)


def get_symbol_name(op: Op) -> str | None:
    """Return the symbol that `op` defines, without `@` or quotes."""
    name = get_defined_name(op) if op.kind is Kind.OPERATION else None
    return name and name[1:]


def resolve_symbol(op: Op, occurrence: NameOccurrence) -> Op | None:
    """Return the op that defines the symbol at `occurrence`, searching outwards from `op`.

    In `@a::@b`, `@b` is looked up in `@a`.
    """
    if occurrence.role is Role.DEFINITION and not _may_be_use(op):
        return op
    root, *nested = op.template.symbols[occurrence.index - occurrence.number : occurrence.index + 1]
    found = _look_up_symbol(op.parent, root.text)
    for part in nested:
        if found is not None:
            found = _find_nested_symbol(found, part.text)
    return found


def resolve_certain_symbol(op: Op, occurrence: NameOccurrence) -> Op | None:
    """As `resolve_symbol`, but None if the symbol is redefined, or outside the module of `op`."""
    path = op.template.symbols[occurrence.index - occurrence.number : occurrence.index + 1]
    found = None
    for part in path:
        found = resolve_symbol(op, part)
        if found is None or len(get_symbol_table(found.parent).get(part.text, ())) > 1:
            return None
        region = op.parent
        while part is path[0] and region is not found.parent and region.op is not None:
            if region.op.template.name.endswith(MODULE_MNEMONIC):
                return None
            region = region.op.parent
    return found


def _look_up_symbol(region: Region, name: str) -> Op | None:
    fallback = None
    while True:
        found = _find_first_definition(region, name)
        if found is not None and not _may_be_use(found):
            return found
        fallback = fallback or found
        if region.op is None:
            return fallback
        region = region.op.parent


def _may_be_use(op: Op) -> bool:
    """Return whether `op`, such as `some.op @f`, is in a function, which is no symbol table."""
    owner = None if op.regions else op.parent.op
    while owner is not None and not owner.template.symbols:
        owner = owner.parent.op
    return owner is not None and owner.template.name.endswith(FUNCTION_MNEMONIC)


def _find_first_definition(region: Region, name: str) -> Op | None:
    definitions = get_symbol_table(region).get(name)
    return definitions[0] if definitions else None


def _find_nested_symbol(table: Op, name: str) -> Op | None:
    return next(
        (op for region in table.regions if (op := _find_first_definition(region, name))), None
    )
