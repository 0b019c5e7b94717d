"""Reports which parts of the tree a computation reads, so that an edit can invalidate its result.

Name resolution and region walks call `reads.record` themselves, so their callers need not:

    Key               Recorded by                    Invalidated by
    op                resolving a use in or of it    a change to its text or its operands
    graph node        solving it                     a change to any of its inputs
    region            `Region.walk_ops`              any edit inside the region
    (region, name)    a search for the name's users  an edit of an op in the region with that name
    (region, trait)   a search for ops with a trait  an edit of an op in the region with that trait
    (section, const)  a test for syntax errors       see the constants below
"""

from collections import deque
from collections.abc import Callable, Hashable, Iterable

#: Whether a section has any syntax error, and which of its statements have one.
HAS_SYNTAX_ERROR, OPS_WITH_ERRORS = "has_syntax_error", "ops_with_errors"

_DISCARDED_KEYS = deque[Hashable](maxlen=0)

#: Report one key, and several. Call them as attributes of `reads`, as `set_recorder` rebinds them.
record: Callable[[Hashable], None] = _DISCARDED_KEYS.append
record_all: Callable[[Iterable[Hashable]], None] = _DISCARDED_KEYS.extend


def set_recorder(keys: list[Hashable] | None) -> None:
    """Append each key to `keys` from now on, or discard the keys if it is None."""
    global record, record_all
    recorder = _DISCARDED_KEYS if keys is None else keys
    record, record_all = recorder.append, recorder.extend
