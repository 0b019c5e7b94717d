"""The alignment, offset and strides in the hover of a memref or a pointer."""

from ....parser import Op, Value
from ....parser.ops import Type
from ...algebra.linear import LinearError
from ...checks.addresses import expand_address
from ...dialects.addresses import ADDRESS, OFFSET, MemrefLayout, Stride
from ...dialects.data_layout import get_natural_alignment
from ...session.analysis import Analysis
from ...solver.derived import Quantity
from ...transfer.addresses import get_alignment
from ..explain.records import Hover
from ..explain.wording import format_sentence, summarize_range
from .alignment_reasons import explain_alignment, format_alignment


def add_address(analysis: Analysis, value: Value, value_type: Type, op: Op, hover: Hover) -> None:
    """Add to `hover` what is known at `op` of the address of `value`, beyond its type."""
    layout = MemrefLayout(analysis.get_definition(value), value_type, analysis.index_width)
    quantities: dict[str, Quantity] = {}
    if value_type.layout and value_type.strides is not None:
        quantities = {
            f"the stride of dimension {axis}": Stride(axis) for axis in range(layout.rank)
        }
        quantities = {"the offset": OFFSET, **quantities}
    nodes = {
        name: layout.get_node(quantity)
        for name, quantity in quantities.items()
        if quantity.get_static_value(value_type) is None
    }
    environment = analysis.get_environment(op, [layout.get_node(ADDRESS), *nodes.values()])
    if environment is None:
        return
    try:
        address = expand_address(environment, layout.get_node(ADDRESS))
        alignment = get_alignment(address.compute_congruence())
    except LinearError:
        return
    is_memref = value_type.kind == "memref"
    is_natural = is_memref and alignment == get_natural_alignment(
        value_type.scalar, layout.index_width
    )
    if address.terms or (alignment > 1 and not is_natural):
        subject = (
            "the first element"
            if is_memref
            else "each address"
            if value_type.shape
            else "the address"
        )
        hover.summary.append(format_sentence(f"{subject} is {format_alignment(alignment)}"))
        if address.root is not layout.get_node(ADDRESS):
            hover.reasons.extend(explain_alignment(analysis, address, 1, None))
    for name, node in nodes.items():
        value_range = environment.get_range(node)
        if value_range and (description := summarize_range(value_range)):
            hover.summary.append(format_sentence(f"{name} is {description}"))
