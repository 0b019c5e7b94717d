"""Records what each check reads, and finds the checks that have read an outdated key."""

from collections.abc import Hashable, Iterator
from typing import Any

from ....parser import Op

# A group is searched only if it has read an outdated key. An index from each key to its readers
# would take three times the memory.
_GROUP_SIZE = 256
_MISSING = object()


class ReaderIndex:
    """The reads of the checks of one section."""

    def __init__(self) -> None:
        #: The reads that the entries of a `RecordingCache` were computed from, by their key.
        self.cache_reads: dict[Hashable, frozenset[Hashable]] = {}
        self._groups: list[tuple[set[Hashable], dict[Op, tuple[Hashable, ...]]]] = []

    def add_reader(self, op: Op, keys: list[Hashable]) -> None:
        if not self._groups or len(self._groups[-1][1]) >= _GROUP_SIZE:
            self._groups.append((set(), {}))
        group_keys, reads_by_op = self._groups[-1]
        distinct_keys = set(keys)
        if op in reads_by_op:
            distinct_keys.update(reads_by_op[op])
        group_keys |= distinct_keys
        reads_by_op[op] = tuple(distinct_keys)

    def remove_readers(self, keys: set[Hashable], ops: set[Op]) -> Iterator[None]:
        """Add the readers of `keys` to `ops`, and then forget the reads of all of `ops`."""
        keys = keys.union(
            key for key, each in self.cache_reads.items() if not keys.isdisjoint(each)
        )
        for group_keys, reads_by_op in self._groups:
            if not keys.isdisjoint(group_keys):
                ops.update(op for op, each in reads_by_op.items() if not keys.isdisjoint(each))
                yield
        for _, reads_by_op in self._groups:
            for op in reads_by_op.keys() & ops:
                del reads_by_op[op]
        self._groups = [group for group in self._groups if group[1]]
        for key in self.cache_reads.keys() & keys:
            del self.cache_reads[key]


class RecordingCache(dict[Hashable, Any]):
    """An `Analysis.version_cache` in which a hit counts as the reads that computed the entry.

    Those are the reads between the miss of a key and its assignment.
    """

    def __init__(self) -> None:
        #: The keys that the current check has read, and the index of its section.
        self.recorded_keys: list[Hashable] = []
        self.reader_index = ReaderIndex()
        self._miss_indices: dict[Hashable, int] = {}
        self._reads_by_key: dict[Hashable, frozenset[Hashable]] = {}

    def __contains__(self, key: object) -> bool:
        return self.get(key, _MISSING) is not _MISSING

    def get(self, key: Hashable, default: Any = None) -> Any:
        value = dict.get(self, key, _MISSING)
        if value is _MISSING:
            self._miss_indices[key] = len(self.recorded_keys)
            return default
        if key in self._reads_by_key:
            self._record_hit(key)
        return value

    def __missing__(self, key: Hashable) -> Any:
        self._miss_indices[key] = len(self.recorded_keys)
        raise KeyError(key)

    def __getitem__(self, key: Hashable) -> Any:
        if key in self._reads_by_key:
            self._record_hit(key)
        return super().__getitem__(key)

    def __setitem__(self, key: Hashable, value: Any) -> None:
        super().__setitem__(key, value)
        start = self._miss_indices.pop(key, 0)
        if keys := frozenset(self.recorded_keys[start:]):
            nested = (self._reads_by_key.get(each, ()) for each in keys)
            self._reads_by_key[key] = keys.union(*nested)
            self._record_hit(key)

    def _record_hit(self, key: Hashable) -> None:
        self.recorded_keys.append(key)
        self.reader_index.cache_reads[key] = self._reads_by_key[key]
