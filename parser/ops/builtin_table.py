"""The schemas of the core dialects, from the table that `scripts/generate_op_table.py` writes."""

import os
from functools import cache

from .schema import OpSchema, decode_schema

TABLE_PATH = os.path.join(os.path.dirname(__file__), "builtin_table.tsv")


@cache
def read_table() -> dict[str, str]:
    """Return the JSON text of each op. A schema is decoded only when its op occurs."""
    with open(TABLE_PATH, encoding="utf-8") as table:
        return dict(line.split("\t") for line in table if not line.startswith("#"))


def load_builtin_schema(name: str) -> OpSchema | None:
    """Return the schema of the op `name`, or None if the table has no such op."""
    encoded = read_table().get(name)
    if encoded is None:
        return None
    import json

    return decode_schema(json.loads(encoded))
