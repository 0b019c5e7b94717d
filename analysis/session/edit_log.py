"""What edits have changed in one section, for results that are cached outside its graph."""

from collections.abc import Hashable, Iterator

from ...parser import Document, Op, Region
from ...parser.control_flow import has_branches
from ...parser.ops import infer_traits, parse_op
from .mentions import find_mentions, get_mentioned_names


class EditLog:
    """An edit only appends to the log. `consume_entries` does the rest, after the keystroke."""

    def __init__(self) -> None:
        #: The nodes that were reset, and the other keys of `parser.reads` that are outdated.
        self.outdated_keys: set[Hashable] = set()
        #: The ops to check again, perhaps removed since. Their readers are not affected.
        self.outdated_ops: set[Op] = set()
        #: For each edited region, the removed and added statements in it, at any depth.
        self.replaced_ops: dict[Region, set[Op]] = {}
        #: For each edited region, the value names that its removed and added items define.
        self.defined_names: dict[Region, set[str]] = {}

    def consume_entries(
        self, document: Document, keys: set[Hashable], ops: set[Op]
    ) -> Iterator[None]:
        """Move the outdated keys to `keys` and the outdated ops to `ops`. It can be abandoned."""
        for region, names in list(self.defined_names.items()):
            if is_attached(region.op):
                for user in find_mentions(document, region, names):
                    keys.add(user)
                    ops.add(user)
                    yield
            del self.defined_names[region]
        while self.replaced_ops:
            _expand_replaced_ops(*self.replaced_ops.popitem(), keys, ops)
            yield
        keys |= self.outdated_keys
        ops |= self.outdated_ops
        self.outdated_keys, self.outdated_ops = set(), set()


def _expand_replaced_ops(
    region: Region, replaced: set[Op], keys: set[Hashable], ops: set[Op]
) -> None:
    keys |= replaced
    ops |= replaced
    subjects: set[Hashable] = set()
    for op in replaced:
        keys.update(op.regions)
        subjects.update(get_mentioned_names(op), parse_op(op).traits)
        subjects.update(infer_traits(op.template.name))
    while True:
        keys.add(region)
        keys.update((region, subject) for subject in subjects)
        if region.op is None:
            return
        # In a region with several blocks, a change that its op can read replaces that op.
        if not has_branches(region):
            ops.add(region.op)
        region = region.op.parent


def is_attached(op: Op | None) -> bool:
    """Return whether `op` is still in the tree of its section. None stands for the section."""
    while op is not None:
        region = op.parent
        index = region.find_index(op)
        if index == len(region.items) or region.items[index] is not op:
            return False
        op = region.op
    return True
