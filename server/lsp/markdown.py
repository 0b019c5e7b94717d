"""Builds Markdown in which text from the user's file is never interpreted as markup."""

import re
from urllib.parse import quote

_CODE_SPAN = re.compile(r"(`[^`\n]+`)")
_BACKTICKS = re.compile(r"`+")
_LINK_TEXT_MARKUP = re.compile(r"[][\\`*_~<&]")
# Only what would be read as markup is escaped, since some editors show the backslashes.
_MARKUP = re.compile(
    r"""
    (?=[-+\\`(:<&*~_#>])                # rejects most characters in one test
    (?:
      [\\`]
    | (?<=\])[(:]                       # a link, or its definition
    | <(?=[^\s=])                       # HTML
    | &(?=\#?\w+;)                      # an entity
    | (?<!\ )[*~] | [*~](?!\ )          # emphasis
    | (?<![^\W_])_ | _(?![^\W_])
    | ^[#>] | ^[-+](?=\ )               # a heading, quote or list
    )
    """,
    re.VERBOSE,
)


def escape_paragraph(text: str) -> str:
    """Return `text` as one paragraph, with markup escaped outside its `code` spans."""
    parts = _CODE_SPAN.split(text.replace("\n", " "))
    parts[::2] = [_MARKUP.sub(_escape_match, words) for words in parts[::2]]
    return "".join(parts)


def _escape_match(match: re.Match[str]) -> str:
    return f"\\{match[0]}"


def format_code_block(code: str) -> str:
    longest = max(map(len, _BACKTICKS.findall(code)), default=0)
    fence = "`" * max(3, longest + 1)
    return f"{fence}mlir\n{code}\n{fence}"


def format_line_link(uri: str, line: int) -> str:
    return format_link(f"line {line + 1}", uri, f"L{line + 1}")


def format_link(text: str, uri: str, fragment: str) -> str:
    label = _LINK_TEXT_MARKUP.sub(r"\\\g<0>", text.replace("\n", " "))
    return f"[{label}]({quote(uri, safe=':/%')}#{fragment})"
