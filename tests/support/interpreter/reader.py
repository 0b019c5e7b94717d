"""Parses lines of MLIR into a tree of statements."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

VALUE = re.compile(r"(%[\w$.-]+)(?:#(\d+))?")
HEAD = re.compile(r'\s*(?:(%[^=(]*)= )?"?([\w.^]+)"?')


class Name(NamedTuple):
    """One occurrence of an SSA name. `number` is its result number, as in `%0#1`."""

    text: str
    number: int
    line: int
    column: int


@dataclass
class Statement:
    line: int
    op: str
    results: list[Name]
    names: list[Name]
    text: str
    """The text after the op's name, with the k-th of `names` written `%k`."""
    regions: list[list["Statement"]] = field(default_factory=list)
    keywords: list[str] = field(default_factory=list)
    """The keyword before each region but the first, such as `else`."""

    def get_names_in(self, fragment):
        return [self.names[int(k)] for k in re.findall(r"%(\d+)", fragment)]

    def search_text(self, pattern):
        """Return the first group of `pattern` in the text, or "" if it does not match."""
        match = re.search(pattern, self.text)
        return match[1] if match else ""


def parse_statements(text):
    """Return the top-level statements of `text`."""
    aliases, regions = {}, [[]]
    for number, source_line in enumerate(text.splitlines()):
        line = source_line.split("//")[0].rstrip()
        stripped = line.lstrip()
        if stripped.startswith("#"):
            name, body = stripped.split(" = ", 1)
            aliases[name] = body
            continue
        if stripped.startswith("}"):
            regions.pop()
        elif stripped and not stripped.startswith(("case ", "default ")):
            regions[-1].append(_parse_statement(number, line, aliases))
            stripped = "{" * stripped.endswith("{")
        if stripped.endswith("{"):
            owner = regions[-1][-1]
            if stripped != "{":
                owner.keywords.append(stripped.strip("{} "))
            owner.regions.append([])
            regions.append(owner.regions[-1])
    return regions[0]


def split_at_commas(text):
    """Split `text` at the commas outside brackets."""
    parts, depth = [""], 0
    for character in text:
        depth += (character in "([") - (character in ")]")
        if character == "," and depth == 0:
            parts.append("")
        else:
            parts[-1] += character
    return [part.strip() for part in parts if part.strip()]


def _parse_statement(number, line, aliases):
    head = HEAD.match(line)
    results = [
        Name(match[1], index, number, head.start(1) + match.start())
        for match in re.finditer(r"(%[\w$.-]+)(?::(\d+))?", head[1] or "")
        for index in range(int(match[2] or 1))
    ]
    names = []

    def replace_name(match):
        names.append(Name(match[1], int(match[2] or 0), number, head.end() + match.start()))
        return f"%{len(names) - 1}"

    text = VALUE.sub(replace_name, line[head.end() :])
    text = re.sub(r"#[\w.]+", lambda match: aliases.get(match[0], match[0]), text)
    return Statement(number, head[2], results, names, text.removesuffix("{").strip())
