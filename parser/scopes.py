"""The name tables of a region, built lazily and updated incrementally after edits."""

import re
from bisect import insort
from collections.abc import Iterator
from functools import partial
from sys import intern

from . import tokens
from .occurrences import Role
from .ssa_rules import DEFINING_ROLES
from .tree import Kind, Op, Region, Value, get_position_in_region

_DEFINING_START = re.compile(rf"\s*+(?:({tokens.VALUE})(?::[0-9]++)? =|[%^])")
_LABEL_OR_ALIAS_START = re.compile(rf"\s*+([#!^]{tokens.SUFFIX_ID})")
_VALUE = re.compile(tokens.VALUE)
_OPS_PER_STEP = 512
_LABEL, _BINDER = Kind.LABEL, Role.BINDER


def get_value_table(region: Region) -> dict[str, Value]:
    """Return the values of `region` by name. A name in `region.conflicts` maps to any one."""
    if region.definitions is None:
        region.definitions, region.conflicts = {}, {}
        register_region_arguments(region)
        _add_statements(region, region.items)
    return region.definitions


def build_value_table(region: Region) -> Iterator[None]:
    """Build the table of `get_value_table` in steps. `region` has it only after the last."""
    definitions: dict[str, Value] = {}
    conflicts: dict[str, list[Value]] = {}
    for start in range(0, len(region.items), _OPS_PER_STEP):
        if region.definitions is not None:
            return
        region.definitions, region.conflicts = definitions, conflicts
        if not start:
            register_region_arguments(region)
        _add_statements(region, region.items[start : start + _OPS_PER_STEP])
        if start + _OPS_PER_STEP < len(region.items):
            region.definitions = None
            yield


def get_symbol_table(region: Region) -> dict[str, list[Op]]:
    """Return the statements of `region` that define each `@symbol`, alias and `^block`."""
    if region.symbols is None:
        region.symbols = {}
        for op in region.items:
            if name := get_defined_name(op):
                region.symbols.setdefault(name, []).append(op)
    return region.symbols


def get_defined_name(op: Op) -> str | None:
    """Return the symbol, alias or block name that `op` defines, with its sigil."""
    if op.kind is Kind.LABEL or op.kind is Kind.ALIAS:
        # Each numbered label or location alias would need a template of its own.
        name = _LABEL_OR_ALIAS_START.match(op.source)
        return name[1] if name else op.template.name
    if "@" in op.source or "sym_name" in op.source:
        for symbol in op.template.symbols:
            if symbol.role is Role.DEFINITION:
                return symbol.text
    return None


def is_certain_definition(value: Value) -> bool:
    """Return whether `value` is a result or a certain binder, rather than a possible binder."""
    return value[0].template.values[value[1]].role in DEFINING_ROLES


def get_definition_sort_key(region: Region, value: Value) -> tuple[int, int, int]:
    """Return the sort key of `value` in `region`: possible binders, binders, then source order."""
    op, index, _ = value
    if op.parent is region:
        return op.offset, op.column, index
    return -1, index not in op.template.possible_binders, index


def update_tables(region: Region, removed: list[Op], added: list[Op]) -> None:
    if region.definitions is not None:
        for op in removed:
            for name, value in _get_statement_definitions(op):
                _remove_definition(region, name, value)
        _add_statements(region, added)
    if region.symbols is not None:
        for op in removed:
            if symbol := get_defined_name(op):
                region.symbols[symbol].remove(op)
                if not region.symbols[symbol]:
                    del region.symbols[symbol]
        for op in added:
            if symbol := get_defined_name(op):
                insort(region.symbols.setdefault(symbol, []), op, key=get_position_in_region)


def register_region_arguments(region: Region) -> None:
    """Add the names that the header of its op binds to the value table of `region`."""
    if region.definitions is not None:
        for name, value in _get_header_bindings(region):
            _add_definition(region, name, value)
            if value[1] in value[0].template.possible_binders:
                region.conflicts.setdefault(name, [value])


def unregister_region_arguments(region: Region) -> None:
    if region.definitions is not None:
        for name, value in _get_header_bindings(region):
            _remove_definition(region, name, value)


def _add_statements(region: Region, ops: list[Op]) -> None:
    definitions, match = region.definitions, _DEFINING_START.match
    assert definitions is not None
    for op in ops:
        # Fast path: most ops have a single result, which needs no template.
        start = match(op.source)
        if start is None:
            continue
        if (name := start[1]) and name not in definitions:
            definitions[intern(name)] = op, 0, 0
        elif op.kind is _LABEL and op.parse_error is None:
            # Each numbered label would need a template of its own.
            code = tokens.mask_strings_and_comments(op.source) if "%" in op.source else ""
            for index, name in enumerate(_VALUE.findall(code)):
                _add_definition(region, intern(name), (op, index, 0))
        else:
            for name, value in _get_statement_definitions(op):
                _add_definition(region, name, value)


def _get_statement_definitions(op: Op) -> list[tuple[str, Value]]:
    template, names = op.template, op.names
    if op.kind is _LABEL:
        return [(names[index], (op, index, 0)) for index in template.binders]
    return [(names[v.index], (op, v.index, 0)) for v in template.values if v.role is Role.RESULT]


def _get_header_bindings(region: Region) -> Iterator[tuple[str, Value]]:
    op = region.op
    if op is None or op.kind is _LABEL or "%" not in op.source:
        return
    template, number = op.template, op.count_regions_before(region.text_offset)
    if number >= len(template.region_starts):
        return
    end = template.count_values_before(template.region_starts[number])
    start = template.count_values_before(template.region_starts[number - 1]) if number else 0
    for index in range(start, end):
        if index in template.possible_binders or template.values[index].role is _BINDER:
            yield op.names[index], (op, index, 0)
    if number:
        # The first header may apply to all regions, as in `while(%x = %y) cond {...} do {...}`.
        is_function = template.binders and get_defined_name(op)
        for index in range(template.count_values_before(template.region_starts[0])):
            if index in template.possible_binders or (is_function and index in template.binders):
                yield op.names[index], (op, index, 0)


def _add_definition(region: Region, name: str, value: Value) -> None:
    assert region.definitions is not None
    first = region.definitions.setdefault(name, value)
    if first is not value:
        insort(
            region.conflicts.setdefault(name, [first]),
            value,
            key=partial(get_definition_sort_key, region),
        )


def _remove_definition(region: Region, name: str, value: Value) -> None:
    assert region.definitions is not None
    others = [conflict for conflict in region.conflicts.pop(name, ()) if conflict != value]
    if not others:
        del region.definitions[name]
        return
    region.definitions[name] = others[0]
    if len(others) > 1 or not is_certain_definition(others[0]):
        region.conflicts[name] = others
