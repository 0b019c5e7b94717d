"""Ops that have traits but no custom parser."""

from ..traits import Trait
from .definition import OpDefinition, define_ops

_UNREACHABLE = OpDefinition(traits=(Trait.TERMINATOR, Trait.UNREACHABLE))
_ALWAYS_RETURNS = OpDefinition(traits=(Trait.ALWAYS_RETURNS,))
_INSPECTS_CONSTANTS = OpDefinition(traits=(Trait.INSPECTS_CONSTANTS,))

DEFINITIONS = {
    "builtin.module": OpDefinition(traits=(Trait.MODULE,)),
    "iree_unregistered.test_int_divisibility": OpDefinition(traits=(Trait.DIVISIBILITY_PROBE,)),
    "llvm.unreachable": _UNREACHABLE,
    "ub.unreachable": _UNREACHABLE,
    "util.unreachable": _UNREACHABLE,
    "ub.poison": _ALWAYS_RETURNS,
    "gpu.rotate": _INSPECTS_CONSTANTS,
    **define_ops("iree_linalg_ext", "pack unpack", _INSPECTS_CONSTANTS),
}
