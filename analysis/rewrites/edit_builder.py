"""`LazyFix`, a fix whose edits are not built yet, and `EditBuilder`, which collects them."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from ...parser import Document, Op, Region, Span, TextEdit
from ...parser.banners import starts_section
from ...parser.tokens import VALUE, mask_comments

Offsets = tuple[int, int]
"""Start and end offsets in the text of an op template."""

ASSUMED_SUFFIX = " (assumed: only if no index wraps around)"
_MAX_RESULT_LENGTH = 80

VALUE_USE = re.compile(rf"({VALUE})(?:\s*#([0-9]+))?")


class LazyFix(NamedTuple):
    """A validated rewrite. Most only produce a diagnostic, so `write_edits` is called on demand."""

    title: str
    code: str
    op: Op
    offsets: Offsets
    write_edits: "Callable[[EditBuilder], None]"
    is_assumed: bool = False
    is_refactoring: bool = False


def format_title(command: str, result: str, is_assumed: bool = False) -> str:
    if len(result) > _MAX_RESULT_LENGTH:
        result = result[: _MAX_RESULT_LENGTH - 1] + "…"
    return f"{command} {result}{ASSUMED_SUFFIX if is_assumed else ''}"


def combine_fixes(lazy_fixes: Sequence[LazyFix]) -> LazyFix:
    """Return one fix that makes all of `lazy_fixes`, which edit different maps of one op."""
    first, last = lazy_fixes[0], lazy_fixes[-1]
    if len(lazy_fixes) == 1:
        return first

    def write_edits(edit_builder: EditBuilder) -> None:
        for lazy_fix in lazy_fixes:
            lazy_fix.write_edits(edit_builder)

    head, *tail = dict.fromkeys(each.title.removesuffix(ASSUMED_SUFFIX) for each in lazy_fixes)
    title = ", and ".join([head, *(each[0].lower() + each[1:] for each in tail)])
    return first._replace(
        title=title + (ASSUMED_SUFFIX if first.is_assumed else ""),
        offsets=(min(first.offsets[0], last.offsets[0]), max(first.offsets[1], last.offsets[1])),
        write_edits=write_edits,
    )


class ConstantRequest(NamedTuple):
    """A scalar constant that must be defined at `op`."""

    op: Op
    value: int
    type_text: str


class EditBuilder:
    """Collects edits by op, so that clean-up can inspect and supersede them.

    A comment in replaced text moves above its op.
    """

    def __init__(self, document: Document) -> None:
        self.document = document
        #: The statements that no other fix of the same round may modify or depend on.
        self.rewritten: set[Op] = set()
        #: The statements that other fixes may also depend on, but not rewrite.
        self.dependencies: set[Op] = set()
        #: The new text of template ranges.
        self.replacements: dict[Op, dict[Offsets, str]] = {}
        #: The statements that no longer exist, including those nested in a deleted op.
        self.deleted: set[Op] = set()
        #: The ops that become constants.
        self.constants: set[Op] = set()
        #: The conditionals whose condition becomes a constant, with its value.
        self.conditions: dict[Op, bool] = {}
        #: The requested constants, by placeholder name.
        self.requests: dict[str, ConstantRequest] = {}
        #: The new operands of each bound of a generic loop, by whether it is the upper bound.
        self.bound_operands: dict[Op, dict[bool, list[str]]] = {}
        self.lines_above: dict[Op, list[str]] = {}
        self._removed: dict[Op, Region | None] = {}  # with the region that replaces the op
        self._edits: list[TextEdit] = []

    def merge_edits(self, other: "EditBuilder") -> None:
        """Add the edits of `other`, which must not conflict with these."""
        self.rewritten |= other.rewritten
        self.dependencies |= other.dependencies
        for op, replacements in other.replacements.items():
            self.replacements.setdefault(op, {}).update(replacements)
        self.deleted |= other.deleted
        self.constants |= other.constants
        self.conditions |= other.conditions
        self.requests |= other.requests
        for op, lines in other.lines_above.items():
            self.lines_above.setdefault(op, []).extend(lines)
        self._removed |= other._removed
        self._edits += other._edits

    def replace_text(self, op: Op, offsets: Offsets, text: str) -> None:
        """Replace the template range `offsets`, superseding earlier replacements inside it."""
        self.rewritten.add(op)
        replacements = self.replacements.setdefault(op, {})
        for start, end in list(replacements):
            if offsets[0] <= start < end <= offsets[1]:
                del replacements[start, end]
        replacements[offsets] = text

    def replace_use(self, op: Op, index: int, name: str) -> None:
        self.dependencies.add(op)
        use = op.template.values[index]
        self.replacements.setdefault(op, {})[use.start, use.end] = name

    def request_constant(self, op: Op, value: int, type_text: str) -> str:
        """Return a placeholder, which clean-up replaces with a constant that dominates `op`."""
        placeholder = f"%$constant.{id(op)}.{value}.{type_text}"
        self.requests[placeholder] = ConstantRequest(op, value, type_text)
        return placeholder

    def get_operand_text(self, op: Op, index: int) -> str:
        """Return the use at `index` of `op` as `replace_use` has left it."""
        use = op.template.values[index]
        return self.replacements.get(op, {}).get((use.start, use.end)) or get_use_text(op, index)

    def get_edited_text(self, op: Op) -> str:
        """Return the text of `op` after its replacements."""
        parts: list[str] = []
        position = 0
        for offsets, text in sorted(self.replacements.get(op, {}).items()):
            parts += op.get_text(position, offsets[0]), _pad_text(op, offsets, text)
            position = offsets[1]
        return "".join(parts) + op.text[len(op.get_text(0, position)) :]

    def replace_items(self, op: Op, old: Sequence[Offsets], new: Sequence[int | str]) -> None:
        """Replace the comma-separated items at `old`. An integer in `new` keeps that old item."""
        first = 0
        texts: list[str] = []
        for item in [*new, len(old)]:
            if isinstance(item, str):
                texts.append(item)
                continue
            if len(texts) == item - first:
                for offsets, text in zip(old[first:item], texts, strict=True):
                    self.replace_text(op, offsets, text)
            elif texts:
                self.replace_text(op, (old[first][0], old[item - 1][1]), ", ".join(texts))
            elif item < len(old):
                self.replace_text(op, (old[first][0], old[item][0]), "")
            else:
                self.replace_text(op, (old[first - 1][1], old[-1][1]), "")
            first, texts = item + 1, []

    def insert_above(self, op: Op, line: str) -> None:
        self.lines_above.setdefault(op, []).append(line)

    def insert_below(self, op: Op, line: str) -> None:
        """Insert `line` after `op` and its comment, before any next op on the same line."""
        end = op.span.end
        rest = self.document.get_line(end[0])[end[1] :]
        if not mask_comments(rest).strip():
            end = end[0], end[1] + len(rest)
        self._edits.append(TextEdit(Span(end, end), self.document.newline + line))

    def insert_at_top(self, section: Region, line: str) -> None:
        """Insert `line` above the first op of `section` and its comments, below any file header."""
        op = section.items[0]
        line_number = op.line
        while line_number and _is_plain_comment(self.document.get_line(line_number - 1)):
            line_number -= 1
        start = op.start if line_number in (0, op.line) else (line_number, 0)
        self._edits.append(TextEdit(Span(start, start), line + self.document.newline))

    def delete_op(self, op: Op, inlined: Region | None = None) -> None:
        """Delete `op`, and its lines if they have no other text. The ops of `inlined` remain."""
        self.rewritten.add(op)
        self.deleted.add(op)
        self._removed[op] = inlined
        for region in op.regions:
            for nested in () if region is inlined else region.walk_ops():
                self.deleted.add(nested)
                self._removed.pop(nested, None)
                self.lines_above.pop(nested, None)

    def get_edits(self) -> tuple[TextEdit, ...]:
        return tuple(sorted(self.generate_edits()))

    def generate_edits(self) -> Iterator[TextEdit]:
        """Yield the edits, in no particular order."""
        dedents = self._compute_dedents()
        remaining = dict(dedents)
        yield from self._edits
        for op in self.replacements.keys() | self.lines_above.keys() | self._removed.keys():
            if op in self.deleted and op not in self._removed:
                continue
            build_edits = self._build_deletions if op in self._removed else self._build_replacements
            for edit in build_edits(op, dedents):
                start, end = edit.span
                for line in range(start[0] + (start[1] > 0), end[0] + (end[1] > 0)):
                    remaining.pop(line, None)
                yield edit
        for line, width in remaining.items():
            if len(self._get_indent(line)) >= width:
                yield TextEdit(Span((line, 0), (line, width)), "")

    def _compute_dedents(self) -> Counter[int]:
        """Return the number of columns by which each line of an inlined region moves left."""
        dedents: Counter[int] = Counter()
        for op, region in self._removed.items():
            if region and region.items and region.items[0].line > region.line:
                width = len(self._get_indent(region.items[0].line)) - len(self._get_indent(op.line))
                for line in range(region.line + 1, region.end[0]) if width > 0 else ():
                    dedents[line] += width
        return dedents

    def _build_replacements(self, op: Op, dedents: Counter[int]) -> Iterator[TextEdit]:
        comments = []
        for offsets, text in sorted(self.replacements.get(op, {}).items()):
            if (old := op.get_text(*offsets)) != text:
                comments += _extract_comments(old)
                yield TextEdit(op.get_span(*offsets), _pad_text(op, offsets, text))
        if lines := self.lines_above.get(op, []) + comments:
            yield TextEdit(Span(op.start, op.start), self._join_at(op.line, [*lines, ""], dedents))

    def _build_deletions(self, op: Op, dedents: Counter[int]) -> Iterator[TextEdit]:
        lines, (start, end) = self.lines_above.get(op, []), op.span
        if region := self._removed[op]:
            yield self._delete_span(Span(start, (region.line, region.column + 1)), lines, dedents)
            lines, start = [], (region.end[0], region.end[1] - 1)
            for last in region.items[-1:]:
                if last not in self.deleted and last.span.end[0] == start[0]:
                    start = last.span.end
        yield self._delete_span(Span(start, end), lines, dedents)

    def _delete_span(self, span: Span, lines: list[str], dedents: Counter[int]) -> TextEdit:
        """Return the edit that replaces `span` with `lines` and the comments in it."""
        start, end = span
        before = self.document.get_line(start[0])[: start[1]]
        after = self.document.get_line(end[0])[end[1] :]
        lines = lines + _extract_comments(re.sub(r"\r\n?", "\n", self.document.get_text(span)))
        if not (lines or before.strip() or after.strip()):
            return TextEdit(Span((start[0], 0), self.document.clamp_position((end[0] + 1, 0))), "")
        if lines or not before[-1:].strip():
            span = Span(start, (end[0], end[1] + len(after) - len(after.lstrip())))
        lines += [""] if after.strip() else []
        return TextEdit(span, self._join_at(start[0], lines, dedents))

    def _join_at(self, line: int, lines: list[str], dedents: Counter[int]) -> str:
        """Join `lines` with the indentation that `line` has after the edits."""
        return (self.document.newline + self._get_indent(line)[dedents[line] :]).join(lines)

    def _get_indent(self, line: int) -> str:
        text = self.document.get_line(line)
        return text[: len(text) - len(text.lstrip())]


def get_use_text(op: Op, index: int) -> str:
    """Return the source text of the use at `index` of `op`, including any `#n` suffix."""
    use = op.template.values[index]
    is_packed = "#" in op.template.text[use.start : use.end]
    return f"{op.names[index]}#{use.number}" if is_packed else op.names[index]


def join_lines(text: str) -> str:
    """Return the template text `text`, which has no comments, as a single line."""
    return " ".join(filter(None, (line.strip() for line in text.split("\n"))))


def _pad_text(op: Op, offsets: Offsets, text: str) -> str:
    """Pad `text` to separate it from adjacent tokens: `%x-1` is one name, unlike `%0-1`."""
    start, end = offsets
    before, after = op.template.text[max(start - 1, 0) : start], op.template.text[end : end + 1]
    if _is_name_character(before) and (_is_name_character(text[:1]) or text.startswith("-")):
        text = " " + text
    if _is_name_character(text[-1:]) and (_is_name_character(after) or after == "-"):
        text += " "
    return text


def _is_name_character(character: str) -> bool:
    return character.isalnum() or character in ("$", ".", "_")


def _is_plain_comment(line: str) -> bool:
    is_comment = line.lstrip("\ufeff \t").startswith("//")
    return is_comment and "RUN:" not in line and not starts_section(line)


def _extract_comments(text: str) -> list[str]:
    if "//" not in text:
        return []
    lines = zip(text.split("\n"), mask_comments(text).split("\n"), strict=True)
    return [line[len(code.rstrip()) :].lstrip() for line, code in lines if line != code]
