"""Changes to a kernel that widen an access. Each kind was checked by compiling it."""

from collections.abc import Iterator
from typing import NamedTuple

from ....parser import Value
from ....parser.ops import Trait, parse_op
from ...dialects.axes import AxisDomain, get_shape
from ...dialects.kernels import find_parameter, get_value_type
from ...dialects.triton import PYTHON_FUNCTIONS
from ...domains.axes.facts import AxisFacts
from ..explain.wording import format_sentence
from .counterfactuals import Counterfactuals, Override, Overrides, sort_by_position
from .python_terms import format_expression, format_variable
from .width import Access, WidthTerms, compute_terms

JIT_DIVISOR = 16
"""At launch, the JIT marks the integers and addresses that are multiples of this."""

_DIVISORS = tuple(2**exponent for exponent in range(1, 11))
_MAX_INPUTS = 32


class Requirement(NamedTuple):
    value: Value
    divisor: int | None
    """In bytes for a pointer. None requires `value` to be 1."""

    @property
    def is_pointer(self) -> bool:
        value_type = get_value_type(self.value)
        return value_type is not None and value_type.is_pointer


def find_requirements(
    counterfactuals: Counterfactuals, width: int
) -> tuple[list[Requirement], int]:
    """Return the weakest facts of scalar inputs that raise `width`, and the width they give."""
    inputs = sort_by_position(filter(is_scalar_input, counterfactuals.facts))[:_MAX_INPUTS]
    overrides: Overrides = dict.fromkeys(inputs, _create_multiple(_DIVISORS[-1]))
    unit_stride = None
    if counterfactuals.compute_terms(overrides).contiguity == 1:
        # The innermost stride is usually the last parameter.
        for value in filter(find_parameter, reversed(inputs)):
            if counterfactuals.compute_width(overrides | {value: _assume_one}) > width:
                unit_stride, overrides[value] = value, _assume_one
                break
    best_width = counterfactuals.compute_width(overrides)
    if best_width <= width:
        return [], width
    overrides = counterfactuals.minimize_overrides(overrides, lambda terms: terms.width)
    requirements = []
    for value in overrides:
        divisor = None
        for divisor in () if value == unit_stride else _DIVISORS:
            overrides[value] = _create_multiple(divisor)
            if counterfactuals.compute_width(overrides) >= best_width:
                break
        requirements.append(Requirement(value, divisor))
    return requirements, best_width


def describe_requirements(requirements: list[Requirement], width: int) -> str:
    return f"width {width} if {' and '.join(map(_describe_requirement, requirements))}"


def describe_lack(counterfactuals: Counterfactuals, requirement: Requirement) -> str:
    """Return what Triton knows of the value instead of `requirement`."""
    name = f"`{format_variable(requirement.value)}`"
    divisor = counterfactuals.facts[requirement.value].element_divisor
    if requirement.divisor is None:
        return f"{name} is not known to be 1"
    analysis, op = counterfactuals.analysis, counterfactuals.access.op
    anywhere, here = (
        analysis.get_fact(requirement.value),
        analysis.get_fact_at(requirement.value, op),
    )
    if (
        anywhere
        and here
        and here.signed.divisor % requirement.divisor
        == 0
        != anywhere.signed.divisor % requirement.divisor
    ):
        return f"Triton takes no divisor of {name} from a `tl.assume` or an `if`"
    noun = "alignment" if requirement.is_pointer else "divisor"
    return (
        f"{name} has no known {noun}"
        if divisor == 1
        else f"the known {noun} of {name} is {divisor}"
    )


def suggest_spelling(requirement: Requirement) -> str:
    """Return how to tell Triton that `requirement` holds."""
    name, divisor = format_variable(requirement.value), requirement.divisor
    if divisor is None:
        return f"The JIT specializes `{name}` when it is 1. Make that axis the innermost in memory"
    if not find_parameter(requirement.value):
        return f"If that always holds, write `tl.multiple_of({name}, {divisor})`"
    if requirement.is_pointer:
        return (
            f"The JIT marks `{name}` when its address is a multiple of {JIT_DIVISOR}. "
            "Pass an aligned tensor, not a view at an odd offset"
        )
    if divisor == JIT_DIVISOR:
        return f"The JIT marks `{name}` when it is a multiple of {divisor}: pad it to one"
    return (
        f"The JIT marks only multiples of {JIT_DIVISOR}. If `{name}` is always a multiple of "
        f"{divisor}, write `{name} = {name} // {divisor} * {divisor}`"
    )


def describe_ignored_facts(counterfactuals: Counterfactuals, terms: WidthTerms) -> Iterator[str]:
    """Yield the width that the true facts allow if it is greater, and hints that Triton reads."""
    analysis, access = counterfactuals.analysis, counterfactuals.access
    graph, triton_terms = analysis.get_graph(access.op), counterfactuals.compute_terms({})
    proved, assumed = (
        compute_terms(analysis, access, solver, AxisDomain.TRUE).width
        for solver in (graph.proved, graph.assumed)
    )
    if assumed <= max(terms.width, triton_terms.width):
        return
    condition = "" if proved == assumed else " if no offset overflows or is negative"
    yield f"Width {assumed} would be correct{condition}, but Triton does not infer that."
    hints = []
    address = access.offsets or access.pointer
    if min(triton_terms.contiguity, triton_terms.alignment) < assumed:
        sizes = (assumed if access.offsets else assumed * access.element_bits // 8, assumed)
        divisors, lengths = (_format_hint(counterfactuals, size) for size in sizes)
        operand = _format_hinted(access, address.value, "offsets" if access.offsets else "pointers")
        hinted = f"tl.multiple_of({operand}, {divisors})"
        is_contiguous = triton_terms.contiguity >= assumed
        hints.append(hinted if is_contiguous else f"tl.max_contiguous({hinted}, {lengths})")
    if access.mask and (triton_terms.mask or 1) < assumed:
        lengths = _format_hint(counterfactuals, assumed)
        operand = _format_hinted(access, access.mask.value, "mask")
        hints.append(f"tl.max_constancy({operand}, {lengths})")
    if hints:
        yield f"It understands {' and '.join(f'`{hint}`' for hint in hints)}."


def suggest_larger_block(counterfactuals: Counterfactuals, terms: WidthTerms) -> str:
    """Return the block size or warp count at which each thread has enough elements, or ""."""
    access = counterfactuals.access
    width = terms._replace(per_thread=terms.instruction).width
    per_thread, (warp_count, warp_size, _) = (
        counterfactuals.compute_terms({}).per_thread,
        access.target,
    )
    if per_thread >= width:
        return ""
    options = [f"a block of {width * warp_count * warp_size} elements"]
    fewer_warps = access.target._replace(warp_count=1).count_thread_elements(access.shape) // width
    if fewer_warps:
        options.append(f"`num_warps={fewer_warps}`")
    return format_sentence(f"width {width} with {' or '.join(options)}")


def _format_hinted(access: Access, value: Value, placeholder: str) -> str:
    """Return the expression of `value`, or `placeholder` where it would need `[:, None]`."""
    return format_expression(value) if len(access.shape) == 1 else placeholder


def _format_hint(counterfactuals: Counterfactuals, size: int) -> str:
    """Return the argument of a hint that gives `size` to the most contiguous axis."""
    rank = len(counterfactuals.access.shape)
    axis = counterfactuals.find_true_axis()
    return str(size if rank == 1 else [size if index == axis else 1 for index in range(rank)])


def _describe_requirement(requirement: Requirement) -> str:
    name, divisor = f"`{format_variable(requirement.value)}`", requirement.divisor
    if divisor is None:
        return f"{name} is 1"
    if requirement.is_pointer:
        return f"{name} is aligned to {divisor} bytes"
    return f"{name} is a multiple of {divisor}"


def is_scalar_input(value: Value) -> bool:
    """Return whether `value` is a scalar parameter, or is loaded or otherwise opaque to Triton."""
    value_type, parsed = get_value_type(value), parse_op(value[0])
    if value_type is None or get_shape(value_type) or value_type.width == 1:
        return False
    if find_parameter(value):
        return True
    if Trait.TRITON_ACCESS in parsed.traits or Trait.CALL in parsed.traits:
        return True
    is_derived = (
        parsed.operation or parsed.get_operands("pointer") or parsed.name in PYTHON_FUNCTIONS
    )
    is_merge = value[0].regions or not value[0].template.results
    return not (is_derived or is_merge or Trait.CONSTANT in parsed.traits)


def _create_multiple(divisor: int) -> Override:
    return lambda facts: facts.add_element_divisor(divisor)


def _assume_one(facts: AxisFacts) -> AxisFacts:
    return AxisFacts.from_constant((), 1) if facts.step == 1 else facts
