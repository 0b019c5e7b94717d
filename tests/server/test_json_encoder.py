import json
import random

import pytest

from mlir_lens.server.json_encoder import encode_chunks, encode_items

SCALARS = [None, True, -1, "", '"],[{', "é\\", "\udcff"]


def generate_value(rng, depth):
    """Return a random value, and an equal one in which runs of list items are fragments."""
    if depth == 0:
        return (rng.choice(SCALARS),) * 2
    pairs = [generate_value(rng, rng.randrange(depth)) for _ in range(rng.randrange(5))]
    plain, mixed = [pair[0] for pair in pairs], [pair[1] for pair in pairs]
    if rng.random() < 0.3:
        return dict(zip("abcd", plain, strict=False)), dict(zip("abcd", mixed, strict=False))
    start, stop = sorted(rng.randint(0, len(mixed)) for _ in range(2))
    if start < stop:
        mixed[start:stop] = [encode_items(mixed[start:stop])]
    return plain, mixed


def test_fragments_decode_to_the_items_they_replace():
    rng = random.Random(0)
    for _ in range(500):
        plain, mixed = generate_value(rng, 4)
        text = "".join(encode_chunks(mixed))
        assert text.isascii()
        assert json.loads(text) == plain


def test_other_objects_need_a_default():
    assert encode_chunks([{1}], default=list) == ["[[1]]"]
    with pytest.raises(TypeError, match="set is not JSON serializable"):
        encode_chunks([{1}])
