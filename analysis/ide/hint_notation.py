"""The editor's form of a hint, and the tooltip that explains its notation."""

import re
from functools import lru_cache

_CONSTANT = re.compile(r"= ([^\s,]+)")
_MEANINGS = {
    r"= ([^\s,?]+)": r"Always \1.",
    r"×(\d+)\+(\d+)": r"×\1+\2: \2 more than a multiple of \1.",
    r"×(\d+)(?![\d+])": r"×\1: a multiple of \1.",
    r"\[(-?\d+), (-?\d+)\]": r"[\1, \2]: from \1 to \2, inclusive.",
    r"#(\d+)": r"#\1: result \1 of this op.",
    r"align (\d+)": r"align \1: the address is a multiple of \1 bytes.",
    r"width (\d+)": r"width \1: Triton accesses \1 element(s) at a time.",
    r"\((.+)\)": r"(\1): what limits the width.",
    r"all lanes|redundant mask": r"\g<0>: the mask is true in every lane.",
    r"no lanes": r"\g<0>: the mask is false in every lane.",
    r"\?": "?: assumed, not proved. The hover names the assumption.",
}


@lru_cache(4096)
def format_editor_label(label: str) -> str:
    """Return `label` with `= 16` as `(always 16)`, since the op's own `=` follows it."""
    return _CONSTANT.sub(r"(always \1)", label)


@lru_cache(4096)
def explain_label(label: str) -> str:
    """Return a sentence for each part of `label`, in the order of the parts."""
    sentences = sorted(
        (match.start(), match.expand(meaning))
        for pattern, meaning in _MEANINGS.items()
        for match in re.finditer(pattern, label)
    )
    return " ".join(dict.fromkeys(sentence for _, sentence in sentences))
