"""Compiles a declarative assembly format to `SyntaxElement`s.

| Kind | Arguments | Matches |
|---|---|---|
| `literal` | The token | A keyword or punctuation |
| `variable` | Its name | An operand group, attribute, region or successor |
| `types`, `function_type` | One or two group names | `type(…)`, `functional-type(…)` |
| `dictionary` | | An optional attribute dictionary |
| `optional` | | Its children, if the first one is present |
| `index_list` | An operand group | `[%a, 4]` |
| `dependencies` | An operand group | `async [%a]` |
| `unknown` | | The rest of the op. It stands for any other directive |
"""

import re
from collections.abc import Iterator

from .schema import UNKNOWN, SyntaxElement

_TOKEN = re.compile(
    r"`(?P<literal>[^`]*)`|\$(?P<variable>\w+)"
    r"|(?P<directive>[\w-]+(?:<\w+>)?)(?P<arguments>\((?>[^()]|\((?>[^()]|\([^()]*\))*+\))*+\))?"
    r"|\)\s*:\s*\(|[()]"
)
_GROUP_NAME = re.compile(r"\$(\w+)|\b(operands|results)\b")
_WHITESPACE_LITERALS = ("", " ", "\\n", "\n")
_DIRECTIVE_KINDS = {
    "type": "types",
    "functional-type": "function_type",
    "attr-dict": "dictionary",
    "attr-dict-with-keyword": "dictionary",
    "custom<DynamicIndexList>": "index_list",
    "custom<AsyncDependencies>": "dependencies",
}


def compile_format(assembly_format: str) -> tuple[SyntaxElement, ...]:
    """Return the elements of `assembly_format`, up to the first unsupported directive."""
    return tuple(_compile_elements(_TOKEN.finditer(assembly_format)))


def _compile_elements(tokens: Iterator[re.Match[str]]) -> Iterator[SyntaxElement]:
    for token in tokens:
        if token[0] == ")":
            return
        if token["literal"] in _WHITESPACE_LITERALS:
            continue
        element = _compile_element(token, tokens)
        yield element
        if element == UNKNOWN:
            return


def _compile_element(token: re.Match[str], tokens: Iterator[re.Match[str]]) -> SyntaxElement:
    if token[0] == "(":
        children = tuple(_compile_elements(tokens))
        is_supported = children and UNKNOWN not in children
        return SyntaxElement("optional", (), children) if is_supported else UNKNOWN
    if token["literal"]:
        return SyntaxElement("literal", (token["literal"],))
    if token["variable"]:
        return SyntaxElement("variable", (token["variable"],))
    names = tuple(map("".join, _GROUP_NAME.findall(token["arguments"] or "")))
    kind = "types" if token["directive"] == "qualified" else None
    if kind and "type(" not in token[0]:
        return SyntaxElement("variable", names)
    kind = kind or _DIRECTIVE_KINDS.get(token["directive"])
    if kind in ("index_list", "dependencies"):
        if len(names) != 2:
            return UNKNOWN
        names = names[:1] if kind == "index_list" else names[1:]
    return SyntaxElement(kind, names) if kind else UNKNOWN
