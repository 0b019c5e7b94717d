"""The integers and pointers in LLVM's structs and arrays, such as a memref descriptor."""

from ...parser.ops import Type, parse_op
from ..domains.integers.operations import Flags
from ..graph.nodes import Definition, TransferFunction
from ..solver.build_context import BuildContext, UnsupportedOpError
from ..solver.derived import Quantity, get_derived_integer
from ..transfer.operations import Cast
from ..transfer.sources import Copy, Opaque
from .addresses import ADDRESS
from .model import OpModel
from .views import get_owner

# After this many ops the search continues from a new node, which other searches share.
_MAX_SEARCHED_OPS = 32
_MAX_NESTING = 8


class Member(Quantity):
    """The address in the member at `position`, or else its value sign-extended to `index`."""

    def __init__(self, position: tuple[int, ...], is_address: bool) -> None:
        self.position = position
        self.is_address = is_address

    def create_default(self, value_type: Type | None, width: int) -> TransferFunction:
        return Opaque(width, "it is a member that no `llvm.insertvalue` is known to set")


def _find_member(context: BuildContext, value: Definition, member: Member) -> Definition:
    """Return the node of `member` of the aggregate `value`, at the op that inserted it if known."""
    position = member.position
    for _ in range(_MAX_SEARCHED_OPS):
        op, parsed = value.op, parse_op(value.op)
        is_followed = parsed.name in MODELS and parsed.is_parsed and not op.has_parse_error
        if not (position and value.value and is_followed):
            break
        accessed = parsed.get_integers("position")
        if accessed is None or len(position) > _MAX_NESTING:
            raise UnsupportedOpError
        source = parsed.get_operand("container")
        if not parsed.get_operands("value"):
            position = accessed + position
        elif position[: len(accessed)] == accessed:
            source, position = parsed.get_operand("value"), position[len(accessed) :]
        value = context.get_value(source, op)
    index_width = context.graph.index_width
    if position:
        return get_derived_integer(value, Member(position, member.is_address), index_width)
    return get_derived_integer(value, ADDRESS, index_width) if member.is_address else value


def _build_member(context: BuildContext, value: Definition, member: Member) -> TransferFunction:
    source = _find_member(context, value, member)
    if source.width == context.width:
        return Copy(source)
    if source.width is None:
        raise UnsupportedOpError
    return Cast(source, context.width, True, Flags.NONE)


def _build_extracted_member(context: BuildContext) -> TransferFunction | None:
    """Build the extracted integer, or the address in the extracted pointer."""
    if context.width > context.graph.index_width:
        return None
    member = Member(context.parsed.get_integers("position") or (), context.quantity == ADDRESS)
    return _build_member(context, context.get_value(context.parsed.operands[0]), member)


def _build_nested_member(context: BuildContext) -> TransferFunction | None:
    is_extraction = not context.parsed.get_operands("value")
    if isinstance(context.quantity, Member):
        return _build_member(context, get_owner(context), context.quantity)
    is_extracted_pointer = is_extraction and context.quantity == ADDRESS
    return _build_extracted_member(context) if is_extracted_pointer else None


MODELS: dict[str, OpModel] = {
    "llvm.extractvalue": OpModel(_build_extracted_member, build_derived=_build_nested_member),
    "llvm.insertvalue": OpModel(build_derived=_build_nested_member),
}
