"""Which users still parse and verify after one of their operands is folded.

Most ops accept any value of the right type. The exceptions have a verifier that inspects constant
operands, or a custom syntax that identifies an operand by its name.
"""

from ...parser import Op
from ...parser.ops import Trait, parse_op


def accepts_constant(user: Op, use: int | None, value: int | None) -> bool:
    """Return whether the occurrence `use` of `user` may be the constant `value` (None: any)."""
    if Trait.INSPECTS_CONSTANTS in parse_op(user).traits:
        return False
    return (value is not None and value > 0) or not _may_be_step(user, use)


def accepts_other_value(user: Op, name: str, is_scalar: bool) -> bool:
    """Return whether an operand of `user` may be replaced by the value `name`."""
    traits = parse_op(user).traits
    if Trait.TIED_OPERANDS in traits and not is_scalar:
        return name.partition("#")[0] not in user.names
    return Trait.ACCEPTS_ANY_OPERAND in traits


def depends_on_operand_names(user: Op, is_scalar: bool) -> bool:
    """Return whether two replacements in `user` could conflict by introducing the same name."""
    is_tied = not is_scalar and Trait.TIED_OPERANDS in parse_op(user).traits
    return is_tied or "symbol" in user.template.text


def _may_be_step(user: Op, use: int | None) -> bool:
    parsed = parse_op(user)
    if Trait.COUNTED_LOOP not in parsed.traits or Trait.AFFINE_LOOP in parsed.traits:
        return bool(user.regions) and Trait.ACCEPTS_ANY_OPERAND not in parsed.traits
    return not parsed.is_parsed or use in parsed.get_operands("step")
