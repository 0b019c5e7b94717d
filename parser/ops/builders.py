"""The names and text of the ops that fixes create."""

from collections.abc import Collection, Sequence

from ..traits import get_dialect
from ..tree import Op
from ..values import resolve_valid_use
from .parsed_op import DYNAMIC
from .queries import get_canonical_name, parse_op
from .registry import get_definition

# Custom forms have their own syntax for these.
_GENERIC_ONLY_ATTRIBUTES = frozenset(
    (
        *("disjoint", "isExact", "operandSegmentSizes", "overflowFlags", "permutation"),
        *("static_basis", "static_position", "upper_bound"),
    )
)
_LEGACY_CONSTANTS = frozenset(("constant", "std.constant"))
_LEGACY_FUNCTIONS = frozenset(("func", "builtin.func"))


def format_apply_name(op: Op) -> str:
    """Return the name of `affine.apply`, quoted if `op` is in generic form."""
    return '"affine.apply"' if op.template.is_generic else "affine.apply"


def has_constant_form(op: Op) -> bool:
    """Return whether the dialect of `op` takes its constants from `format_constant`."""
    return get_dialect(get_canonical_name(op)) in ("affine", "arith", "index", "math")


def format_constant(
    op: Op, literal: str, attributes: Sequence[str] = (), result_type: str | None = None
) -> str:
    """Return a constant op with the value `literal`, in the form of `op`, from the op name on.

    `attributes` are the entries of its dictionary. `result_type` defaults to that of `op`.
    """
    template, parsed = op.template, parse_op(op)
    result_type, is_boolean = result_type or parsed.result_types[0], literal in ("true", "false")
    value = literal if is_boolean else f"{literal} : {result_type}"
    name, dictionary = _choose_constant_name(op, is_boolean), _format_dictionary(attributes)
    if not template.is_generic:
        parts = [name, dictionary, literal if name == "index.constant" else value]
    elif "<{" in template.text or not parsed.entries:
        parts = [f'"{name}"() <{{value = {value}}}>', dictionary, f": () -> {result_type}"]
    else:
        dictionary = _format_dictionary([f"value = {value}", *attributes])
        parts = [f'"{name}"()', dictionary, f": () -> {result_type}"]
    return " ".join(filter(None, parts))


def format_apply(op: Op, affine_map: str, dims: Sequence[str], symbols: Sequence[str]) -> str:
    """Return an `affine.apply` of `affine_map`, such as `(d0) -> (d0)`, in the form of `op`."""
    attribute = f"affine_map<{affine_map}>"
    if op.template.is_generic:
        return _format_generic("affine.apply", [*dims, *symbols], [f"map = {attribute}"])
    symbol_list = f"[{', '.join(symbols)}]" if symbols else ""
    return f"affine.apply {attribute}({', '.join(dims)}){symbol_list}"


def format_linearize(
    op: Op, digits: Sequence[str], basis: Sequence[int | str], is_disjoint: bool
) -> str:
    """Return an `affine.linearize_index` in the form of `op`. `basis` has sizes and names."""
    name = "affine.linearize_index"
    if not op.template.is_generic:
        keyword = " disjoint" if is_disjoint else ""
        return f"{name}{keyword} [{', '.join(digits)}] by ({', '.join(map(str, basis))}) : index"
    dynamic, static_basis = _split_basis(basis)
    segments = f"operandSegmentSizes = array<i32: {len(digits)}, {len(dynamic)}>"
    properties = ["disjoint"] * is_disjoint + [segments, static_basis]
    return _format_generic(name, [*digits, *dynamic], properties)


def format_delinearize(op: Op, index: str, basis: Sequence[int | str], result_count: int) -> str:
    """Return an `affine.delinearize_index` of the value `index`, in the form of `op`."""
    name, types = "affine.delinearize_index", ", ".join(["index"] * result_count)
    if not op.template.is_generic:
        return f"{name} {index} into ({', '.join(map(str, basis))}) : {types}"
    dynamic, static_basis = _split_basis(basis)
    return _format_generic(name, [index, *dynamic], [static_basis], result_types=f"({types})")


def format_multiplication(op: Op, lhs: str, rhs: str, flags: Collection[str]) -> str:
    """Return a multiplication in the dialect, form and result type of the integer op `op`."""
    is_index = get_dialect(op.template.name) == "index"
    name, type_text = "index.mul" if is_index else "arith.muli", parse_op(op).result_types[0] or ""
    overflow = [f"overflow<{', '.join(flags)}>"] if flags and not is_index else []
    if op.template.is_generic:
        properties = [f"overflowFlags = #arith.{each}" for each in overflow]
        return _format_generic(name, [lhs, rhs], properties, type_text, type_text)
    return " ".join([name, f"{lhs}, {rhs}", *([] if is_index else [*overflow, ":", type_text])])


def get_inherent_attributes(op: Op) -> set[str]:
    """Return the names of the attributes that are part of the definition of the pure op `op`."""
    definition = get_definition(parse_op(op).name)
    names = {*definition.required_attributes, *(a.name for a in definition.affine_attributes)}
    if definition.predicate_attribute:
        names.add(definition.predicate_attribute)
    return names | _GENERIC_ONLY_ATTRIBUTES if op.template.is_generic else names


def is_arith_constant(op: Op) -> bool:
    """Return whether `op` is the op that `format_constant` creates for a shaped type."""
    return get_canonical_name(op) == "arith.constant"


def _choose_constant_name(op: Op, is_boolean: bool) -> str:
    """Return a constant op that every tool which parses `op` has registered."""
    if get_dialect(op.template.name) == "index":
        return "index.bool.constant" if is_boolean else "index.constant"
    if not _predates_arith(op):
        return "arith.constant"
    return "std.constant" if op.template.is_generic else "constant"


def _predates_arith(op: Op) -> bool:
    """Return whether the code around `op` uses syntax that MLIR removed before it added `arith`."""
    values = (resolve_valid_use(op, index) for index in op.template.uses)
    names = {op.template.name, *(value[0].template.name for value in values if value)}
    if "arith" in map(get_dialect, names):
        return False
    source = parse_op(op).get_affine_source("map")
    if names & _LEGACY_CONSTANTS or (source and source.text.startswith("(")):
        return True
    function = op
    while function.parent.op is not None and function.template.name not in _LEGACY_FUNCTIONS:
        function = function.parent.op
    if function.template.name not in _LEGACY_FUNCTIONS:
        return False
    return not any("arith." in each.source for each in function.regions[0].walk_ops())


def _split_basis(basis: Sequence[int | str]) -> tuple[list[str], str]:
    """Return the dynamic operands of `basis`, and its `static_basis` property."""
    sizes = ", ".join(str(DYNAMIC if isinstance(each, str) else each) for each in basis)
    return [each for each in basis if isinstance(each, str)], f"static_basis = array<i64: {sizes}>"


def _format_generic(
    name: str,
    operands: Sequence[str],
    properties: Sequence[str],
    operand_type: str = "index",
    result_types: str = "index",
) -> str:
    dictionary = f" <{_format_dictionary(properties)}>" if properties else ""
    operand_types = ", ".join([operand_type] * len(operands))
    return f'"{name}"({", ".join(operands)}){dictionary} : ({operand_types}) -> {result_types}'


def _format_dictionary(entries: Sequence[str]) -> str:
    return f"{{{', '.join(entries)}}}" if entries else ""
