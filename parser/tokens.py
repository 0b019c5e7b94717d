"""MLIR's lexical rules, as pieces of regular expressions without capturing groups.

Every repetition is possessive, so no pattern built from these backtracks over long input. A group
so repeated is atomic, `(?>…)*+`, as Python before 3.11.5 matches `(?:…)*+` wrongly (gh-100061).
"""

import re
from collections.abc import Iterator

SUFFIX_ID = r"(?:[0-9]++|[A-Za-z$._-][A-Za-z0-9$._-]*+)"
BARE_ID = r"[A-Za-z_][A-Za-z0-9_$.]*+"
STRING = r'"[^"\\\n]*+(?>\\.[^"\\\n]*+)*+"'
COMMENT = r"//[^\n]*+"
VALUE = rf"%{SUFFIX_ID}"
BLOCK = rf"\^{SUFFIX_ID}"
SYMBOL = rf"@(?:{BARE_ID}|{STRING})"
#: An alias, or the name of a dialect's attribute or type.
ATTRIBUTE_OR_TYPE = rf"[#!]{SUFFIX_ID}"
RESULT = rf"{VALUE}(?>\s*+:\s*+[0-9]++)?+"
RESULTS = rf"{RESULT}(?>\s*+,\s*+{RESULT})*+"

#: Replaces a region, braces included, in the text of its op.
REGION_MARKER = "{...}"
#: Replaces each value name in the text of a template.
PLACEHOLDER = "%0"
#: Round-trips any string through bytes, lone surrogates included.
CODEC = "utf-8", "surrogatepass"

_DIGITS_TO_ZERO = bytes.maketrans(b"123456789", b"000000000")
_ESCAPE = re.compile(rb"\\(?:([0-9A-Fa-f]{2})|(.))")
# An unclosed string runs to the end of its line, so that no quote is tried twice.
_STRING_OR_COMMENT = re.compile(rf'({STRING})|({COMMENT})|"[^\n]*+')
_BODY_HEAD = r"[#!][\w$.]++<"
_BODY_START = re.compile(rf'{STRING}|{COMMENT}|"[^\n]*+|({_BODY_HEAD})')
_BODY_TOKEN = re.compile(rf'{STRING}|"[^\n]*+|->|[<>]=?')
# Does not match the usual body, which nests at most once and has no character to mask.
_UNUSUAL_BODY = re.compile(rf'{_BODY_HEAD}(?>[^<>%^/"-]++|->?|{STRING}|<[^<>%^/"-]*+>)*+(?!>)')
_SIGIL_MASK = str.maketrans("%^", "__")
_SIGIL_AND_SLASH_MASK = str.maketrans("%^/", "___")


def normalize_digits(text: str) -> bytes:
    """Return `text` encoded, with every digit replaced by 0, for use as a cache key."""
    return text.encode(*CODEC).translate(_DIGITS_TO_ZERO)


def unquote_string(string: str) -> str:
    """Return the decoded contents of the literal `string`. MLIR prints `"é"` as `"\\C3\\A9"`."""
    data = _ESCAPE.sub(_decode_escape, string[1:-1].encode(*CODEC))
    return data.decode("utf-8", "surrogateescape")


def _decode_escape(escape: re.Match[bytes]) -> bytes:
    if escape[1]:
        return bytes.fromhex(escape[1].decode())
    return {b"n": b"\n", b"t": b"\t"}.get(escape[2], escape[2])


def find_dialect_bodies(text: str) -> Iterator[tuple[int, int]]:
    """Yield the offsets of each outermost `#dialect.attr<...>` and `!dialect.type<...>`."""
    position = 0
    while head := _BODY_START.search(text, position):
        position = head.end()
        if head[1]:
            depth = 1
            for token in _BODY_TOKEN.finditer(text, position):
                depth += (token[0] == "<") - (token[0] == ">")
                if depth == 0:
                    position = token.end()
                    break
            else:
                return
            yield head.start(), position


def _mask_dialect_bodies(text: str) -> str:
    """Replace with `_` what only resembles a value, a block or a comment in a dialect's body.

    `//` still starts a comment in a body that does not close on the same line.
    """
    if "<" not in text or not ("#" in text or "!" in text) or not _UNUSUAL_BODY.search(text):
        return text
    mask = _SIGIL_AND_SLASH_MASK
    if "\n" in text:
        text, mask = "\n".join(map(_mask_dialect_bodies, text.split("\n"))), _SIGIL_MASK
    parts: list[str] = []
    position = 0
    for start, end in find_dialect_bodies(text):
        parts += text[position:start], text[start:end].translate(mask)
        position = end
    return "".join(parts) + text[position:]


def mask_comments(text: str) -> str:
    """Return `text` with spaces in place of its comments."""
    if "//" not in text:
        return text
    parts: list[str] = []
    position = 0
    for found in _STRING_OR_COMMENT.finditer(_mask_dialect_bodies(text)):
        if found[2]:
            parts += text[position : found.start()], " " * len(found[2])
            position = found.end()
    return "".join(parts) + text[position:]


def mask_strings_and_comments(text: str) -> str:
    """Return `text` with spaces in place of comments and `_` for each character in a string.

    Offsets are preserved, and every remaining bracket or sigil is a token.
    """
    text = _mask_dialect_bodies(text)
    if '"' not in text and "\n" not in text:
        return text.partition("//")[0].ljust(len(text))
    if "//" in text or "\\" in text or "\n" in text:
        return _STRING_OR_COMMENT.sub(_mask_match, text)
    parts = text.split('"')
    parts[1::2] = ["_" * len(string) for string in parts[1::2]]
    return '"'.join(parts)


def _mask_match(found: re.Match[str]) -> str:
    length = found.end() - found.start()
    if found.lastindex == 1:
        return f'"{"_" * (length - 2)}"'
    return " " * length if found.lastindex else '"'.ljust(length, "_")
