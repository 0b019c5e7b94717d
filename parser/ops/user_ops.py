"""The ops that are loaded from the user's `.td` files."""

from collections.abc import Mapping
from typing import NamedTuple

from ..templates import clear_template_cache
from .builtin_table import read_table
from .registry import CANONICAL_NAMES, DEFINITIONS, set_user_schemas
from .schema import OpSchema


class UserOp(NamedTuple):
    schema: OpSchema
    path: str | None
    """The `.td` file of the op's record, if it was found."""


_user_ops: dict[str, UserOp] = {}


def get_user_op(name: str) -> UserOp | None:
    return _user_ops.get(name)


def set_user_ops(ops: Mapping[str, UserOp]) -> bool:
    """Replace the loaded ops. Return whether they changed, so that documents need reparsing.

    An op with a built-in definition gains only documentation, so its facts and fixes are unchanged.
    """
    if ops == _user_ops:
        return False
    _user_ops.clear()
    _user_ops.update(ops)
    builtin_names = {*read_table(), *DEFINITIONS, *CANONICAL_NAMES}
    set_user_schemas({name: op.schema for name, op in ops.items() if name not in builtin_names})
    clear_template_cache()
    return True
