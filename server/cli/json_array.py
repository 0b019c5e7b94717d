"""Prints a JSON array with one object per line."""

import json
import sys
from collections.abc import Iterable, Mapping, Sequence

from ..json_encoder import Fragment, encode_chunks


def encode_objects(objects: Sequence[Mapping[str, object]]) -> list[Fragment]:
    """Return one fragment with all of `objects`, or none if `objects` is empty."""
    return [Fragment(",\n".join(map(json.dumps, objects)))] if objects else []


def print_json_array(fragments: Iterable[Fragment]) -> None:
    sys.stdout.writelines(encode_chunks(list(fragments), indent=0))
    print()
