import gc

import pytest

from mlir_lens.server import gc_policy


def test_collection_is_paused_during_steps_and_enabled_between_them():
    def generate_steps():
        yield gc.isenabled()
        return "result"

    steps = gc_policy.pause_during_steps(generate_steps())
    assert (next(steps), gc.isenabled()) == (False, True)
    with pytest.raises(StopIteration, match="result"):
        next(steps)
    assert gc.isenabled()


def test_full_collection_is_due_later_with_more_open_lines():
    counter = gc_policy.GarbageCounter()
    assert not counter.add_lines(20_000, open_line_count=100_000)
    assert counter.add_lines(50_000, open_line_count=100_000)
    assert not counter.add_lines(1, open_line_count=0)
