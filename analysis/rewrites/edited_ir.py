"""The def-use chains of a document as the pending edits of an `EditBuilder` leave them."""

from collections.abc import Iterator
from functools import cached_property
from itertools import chain

from ...parser import Op, Span, TextEdit, Value, look_up_value, resolve_valid_use
from ...parser.ops import parse_op
from ..checks.codes import FIX_CODES
from ..checks.suppression import Suppressions
from ..session.analysis import Analysis
from .edit_builder import VALUE_USE, EditBuilder
from .operand_rules import depends_on_operand_names
from .replacement import Use, can_replace_uses, has_scalar_result
from .users import find_possible_uses, get_result_names


class EditedIR:
    """Queries and extends the edits of `edit_builder`, without parsing the edited text."""

    def __init__(self, analysis: Analysis, edit_builder: EditBuilder) -> None:
        self.analysis, self.edit_builder = analysis, edit_builder
        #: The ops whose edits have named a value, by its name and defining op. The latter is None
        #: for a new or hoisted value. Later edits may have removed the name again.
        self._added_users: dict[tuple[str, Op | None], dict[Op, None]] = {}
        for op in edit_builder.replacements.keys() | edit_builder.lines_above.keys():
            for text in self._get_new_texts(op):
                for match in VALUE_USE.finditer(text):
                    self._record_user(op, match[1])

    def resolve_name(self, user: Op, name: str) -> Value | None:
        """Return the value that `name`, which may end in `#n`, denotes in the edits of `user`."""
        base, _, number = name.partition("#")
        value = look_up_value(user.parent, base)
        return value and (value[0], value[1], int(number or 0))

    def find_uses(self, op: Op) -> Iterator[Use]:
        """Yield the remaining uses that may refer to a result of `op`."""
        yield from filter(self.is_use_kept, find_possible_uses(self.analysis, op))
        yield from self.find_added_uses(op)

    def is_use_kept(self, use: tuple[Op, int]) -> bool:
        """Return whether no edit covers `use`, an occurrence in the document."""
        user, index = use
        start = user.template.values[index].start
        return user not in self.edit_builder.deleted and not any(
            first <= start < end for first, end in self.edit_builder.replacements.get(user, ())
        )

    def find_added_uses(self, op: Op) -> Iterator[Use]:
        for name in get_result_names(op):
            uses = chain(self.find_added_name(name, op), self.find_added_name(name))
            yield from (use for use in uses if use[0] is not op)

    def find_added_name(self, name: str, defining_op: Op | None = None) -> Iterator[Use]:
        """Yield the uses of `name` in new text that resolve to `defining_op`, or to nothing."""
        edit_builder = self.edit_builder
        for user in self._added_users.get((name, defining_op), ()):
            if user in edit_builder.deleted:
                continue
            indices = {(use.start, use.end): use.index for use in user.template.values}
            for offsets, text in edit_builder.replacements.get(user, {}).items():
                if _contains_name(text, name):
                    yield user, indices.get(offsets)
            if any(_contains_name(line, name) for line in edit_builder.lines_above.get(user, ())):
                yield user, None

    def find_replaceable_uses(self, op: Op) -> list[Use] | None:
        """Return the uses of the results of `op`, or None if one is ambiguous or not editable."""
        uses = list(self.find_uses(op))
        names = get_result_names(op)
        for user, index in uses:
            if index is not None and self.is_use_kept((user, index)):
                is_certain = resolve_valid_use(user, index) is not None
            else:
                is_certain = all(self.resolve_name(user, name) for name in names)
            if not is_certain or parse_op(user).error or self._is_suppressed(user.line):
                return None
        return uses

    def can_replace_uses(
        self, op: Op, uses: list[Use], value: Value, name: str, is_hoisted: bool = False
    ) -> bool:
        """Return whether `uses` of `op` may become `value`, which is spelled `name`."""
        is_scalar, base = has_scalar_result(op), name.partition("#")[0]
        for user, _ in uses:
            text = self.edit_builder.get_edited_text(user)
            is_name_sensitive = depends_on_operand_names(user, is_scalar) or "symbol" in text
            if is_name_sensitive and _contains_name(text, base):
                return False
        return can_replace_uses(uses, value, name, is_scalar, is_hoisted)

    def rename_uses(self, uses: list[Use], new_names: dict[tuple[str, int], str]) -> None:
        """Rewrite `uses` by `new_names`, which is keyed by a name and the number in its pack."""
        edit_builder = self.edit_builder

        def rename_text(text: str) -> str:
            return VALUE_USE.sub(
                lambda use: new_names.get((use[1], int(use[2] or 0)), use[0]), text
            )

        for user, index in uses:
            if index is not None:
                name = rename_text(edit_builder.get_operand_text(user, index))
                edit_builder.replace_use(user, index, name)
            else:
                replacements = edit_builder.replacements.get(user, {})
                replacements.update({key: rename_text(text) for key, text in replacements.items()})
                lines = edit_builder.lines_above.get(user, [])
                lines[:] = map(rename_text, lines)
            for name in new_names.values():
                self._record_user(user, name.partition("#")[0])

    def can_delete(self, op: Op) -> bool:
        """Return whether no comment and no log text forbids deleting the lines of `op`."""
        first, last = op.line, op.span.end[0]
        deletion = TextEdit(Span((first, 0), (last + 1, 0)), "")
        return self.analysis.document.preserves_log_text(deletion) and not any(
            self._is_suppressed(line) or self._suppressions.is_within_expectation_offset(line)
            for line in range(first, last + 1)
        )

    def _record_user(self, user: Op, name: str) -> None:
        value = self.resolve_name(user, name)
        self._added_users.setdefault((name, value[0] if value else None), {})[user] = None

    def _is_suppressed(self, line: int) -> bool:
        return any(self._suppressions.covers_line(line, code) for code in FIX_CODES)

    @cached_property
    def _suppressions(self) -> Suppressions:
        cache = self.analysis.version_cache
        if (EditedIR, Suppressions) not in cache:
            cache[EditedIR, Suppressions] = Suppressions(self.analysis.document)
        suppressions: Suppressions = cache[EditedIR, Suppressions]
        return suppressions

    def _get_new_texts(self, op: Op) -> list[str]:
        edit_builder = self.edit_builder
        return [
            *edit_builder.replacements.get(op, {}).values(),
            *edit_builder.lines_above.get(op, ()),
        ]


def _contains_name(text: str, name: str) -> bool:
    return name in text and any(match[1] == name for match in VALUE_USE.finditer(text))
