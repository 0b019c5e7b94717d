"""Completes the edits of one fix, or of one round of fix-all.

    %c1 = arith.constant 1 : index
    %a = affine.max affine_map<(d0) -> (2 - d0, 0)>(%t)
    %b = affine.min affine_map<(d0) -> (1, d0)>(%a)
    %r = arith.muli %x, %b : index

A fix makes `%b` the constant 1. Clean-up reuses `%c1` for it, replaces `%r` with `%x`, and deletes
`%a`. It starts from the edited ops only, so it leaves alone what was dead or foldable before.
"""

from collections.abc import Hashable, Iterator
from functools import cached_property
from heapq import heappop, heappush
from itertools import chain, count, islice

from ...parser import Kind, Op, Position, get_symbol_name, resolve_alias, resolve_valid_use
from ...parser.ops import Trait, parse_op
from ...parser.ops.builders import format_constant
from ...parser.tokens import mask_comments
from ..session.analysis import Analysis
from .edit_builder import VALUE_USE, ConstantRequest, EditBuilder
from .edited_ir import EditedIR
from .equal_ops import EqualOpIndex
from .exposed_folds import fold_exposed_op, replace_results
from .replacement import has_attributes, has_scalar_result
from .users import (
    ALIAS_NAME,
    find_possible_uses,
    find_referring_ops,
    is_used_across_sections,
    is_visible,
)


def clean_up(
    analysis: Analysis, edit_builder: EditBuilder, revived: set[Hashable] | None = None
) -> Iterator[None]:
    """Add the clean-up to `edit_builder`, whose edits are in one section. Yields after each step.

    `revived` collects the unused ops that get a use. Fix-all passes the same set to every round of
    a section, so that a later round does not delete what was dead before the first.
    """
    return _Cleanup(
        EditedIR(analysis, edit_builder), set() if revived is None else revived
    ).run_steps()


class _Cleanup:
    def __init__(self, ir: EditedIR, revived: set[Hashable]) -> None:
        self._ir, self._revived = ir, revived
        self._analysis, self._edit_builder = ir.analysis, ir.edit_builder
        self._equal_ops = EqualOpIndex(ir.analysis, ir.edit_builder)
        #: The uses in the document of each op, without some of those that edits have removed.
        self._remaining_uses: dict[Op, list[tuple[Op, int]]] = {}
        self._alias_users: dict[Op, list[Op]] = {}

    def run_steps(self) -> Iterator[None]:
        edit_builder = self._edit_builder
        edited = chain(edit_builder.replacements, edit_builder.deleted)
        # A syntax error may hide a use.
        is_reliable = not any(op.parent.section.has_syntax_error for op in edited)
        if is_reliable:
            yield from self._fold_and_reuse()
        missing = {}
        for placeholder, request in edit_builder.requests.items():
            if not self._reuse_constant(placeholder, request):
                missing[placeholder] = request
            yield
        if is_reliable:
            yield from self._delete_unused()
        yield from self._define_constants(missing)

    def _fold_and_reuse(self) -> Iterator[None]:
        """Visit the edited ops and the users of new constants, each after its operands."""
        edit_builder = self._edit_builder
        queue: list[tuple[Position, int, Op]] = []
        seen: set[Op] = set()

        def enqueue_op(op: Op) -> None:
            if op not in seen:
                seen.add(op)
                heappush(queue, (op.span.end, len(seen), op))

        for op in edit_builder.replacements:
            enqueue_op(op)
            yield
        while queue:
            op = heappop(queue)[2]
            if op in edit_builder.deleted:
                continue
            for user in fold_exposed_op(self._ir, op) or ():
                enqueue_op(user)
            if op in edit_builder.constants:
                for user, _ in self._ir.find_uses(op):
                    enqueue_op(user)
            if op in edit_builder.replacements and op not in edit_builder.deleted:
                for user in self._reuse_equal_op(op):
                    enqueue_op(user)
            yield

    def _reuse_equal_op(self, op: Op) -> list[Op]:
        """Replace the edited `op` with an equal op in scope, and return its users."""
        is_integer = op in self._edit_builder.constants or has_scalar_result(op)
        if not (is_integer and len(op.template.results) == 1 and _is_removable(op)):
            return []
        equal = self._equal_ops.find_equal_op(op, self._edit_builder.get_edited_text(op))
        if equal and equal.template.results and any(self._ir.find_uses(op)):
            users = replace_results(self._ir, op, [equal.names[0]])
            if users is not None:
                self._record_reuse(equal)
                return users
        self._equal_ops.add_edited_op(op)
        return []

    def _reuse_constant(self, placeholder: str, request: ConstantRequest) -> bool:
        equal = self._equal_ops.find_equal_op(request.op, _format_request(request, placeholder))
        uses = list(self._ir.find_added_name(placeholder))
        if not (equal and all(is_visible((equal, 0, 0), user) for user, _ in uses)):
            return False
        self._ir.rename_uses(uses, {(placeholder, 0): equal.names[0]})
        self._record_reuse(equal)
        return True

    def _record_reuse(self, op: Op) -> None:
        if not any(find_possible_uses(self._analysis, op)):
            self._revived.add(_get_stable_key(op))

    def _define_constants(self, requests: dict[str, ConstantRequest]) -> Iterator[None]:
        """Define each of `requests` that still has a use, once for each block and value."""
        names: dict[Hashable, str] = {}
        for placeholder, request in sorted(requests.items(), key=lambda each: each[1].op.start):
            if uses := list(self._ir.find_added_name(placeholder)):
                op, value, type_text = request
                key = op if op.parent.labels else op.parent, value, type_text
                if key not in names:
                    names[key] = self._choose_name(request)
                    self._edit_builder.insert_above(op, _format_request(request, names[key]))
                self._ir.rename_uses(uses, {(placeholder, 0): names[key]})
            yield

    def _choose_name(self, request: ConstantRequest) -> str:
        """Return a name such as `%c3_i32` that does not occur in the function of `request.op`."""
        op, value, type_text = request
        while op.parent.op and Trait.FUNCTION_LIKE not in parse_op(op).traits:
            op = op.parent.op
        scopes = op.regions or (op.parent,)
        base = f"%c{value}" if type_text == "index" else f"%c{value}_{type_text}"
        return next(
            name
            for name in chain([base], (f"{base}_{number}" for number in count()))
            if not any(
                name in user.names
                for scope in scopes
                for user in (op, *find_referring_ops(self._analysis, scope, name))
            )
            and not self._ir.resolve_name(op, name)
            and not any(_is_inside(user, op) for user, _ in self._ir.find_added_name(name))
        )

    def _delete_unused(self) -> Iterator[None]:
        """Delete the pure ops and the aliases that have lost their last use, transitively."""
        edit_builder = self._edit_builder
        users = [*edit_builder.replacements, *edit_builder.deleted]
        while users:
            for op in _find_definitions(users.pop()):
                if op not in edit_builder.deleted and self._is_unused(op):
                    edit_builder.delete_op(op)
                    users.append(op)
                    # The edits of `op` may have been the last use of another op.
                    users += self._find_original_users(op)
            yield

    def _find_original_users(self, op: Op) -> Iterator[Op]:
        """Yield a former user of each op that only the edits of `op` name."""
        for text in self._edit_builder.replacements.get(op, {}).values():
            for match in VALUE_USE.finditer(text):
                if value := self._ir.resolve_name(op, match[1]):
                    uses = find_possible_uses(self._analysis, value[0])
                    yield from (user for user, _ in islice(uses, 1))

    def _is_unused(self, op: Op) -> bool:
        if op.kind is Kind.ALIAS:
            return self._is_alias_unused(op) and self._ir.can_delete(op)
        if not _is_removable(op) or op in self._edit_builder.lines_above:
            return False
        if op not in self._remaining_uses:
            self._remaining_uses[op] = list(find_possible_uses(self._analysis, op))
        uses = self._remaining_uses[op]
        while uses and not self._ir.is_use_kept(uses[-1]):
            uses.pop()
        return (
            not (uses or any(self._ir.find_added_uses(op)))
            and _get_stable_key(op) not in self._revived
            and self._ir.can_delete(op)
        )

    def _is_alias_unused(self, alias: Op) -> bool:
        name, edit_builder = alias.template.name, self._edit_builder
        if alias not in self._alias_users:
            referring = find_referring_ops(self._analysis, alias.parent, name)
            self._alias_users[alias] = [op for op in referring if op is not alias]
        users = self._alias_users[alias]
        while users and (
            users[-1] in edit_builder.deleted
            or name
            not in ALIAS_NAME.findall(mask_comments(edit_builder.get_edited_text(users[-1])))
        ):
            users.pop()
        return not (
            users or name in self._added_aliases or is_used_across_sections(self._analysis, name)
        )

    @cached_property
    def _added_aliases(self) -> set[str]:
        """The aliases that an edit adds to an op."""
        return {
            name
            for op, replacements in self._edit_builder.replacements.items()
            for text in (*replacements.values(), *self._edit_builder.lines_above.get(op, ()))
            for name in ALIAS_NAME.findall(text)
        }


def _find_definitions(user: Op) -> Iterator[Op]:
    """Yield the ops and aliases that the unedited `user` refers to."""
    for index in user.template.uses:
        value = resolve_valid_use(user, index)
        if value and (value[1], value[2]) in value[0].template.results:
            yield value[0]
    for occurrence in user.aliases:
        alias = resolve_alias(user, occurrence.text)
        if alias and alias is not user and alias.parent is user.parent.section:
            yield alias


def _is_removable(op: Op) -> bool:
    parsed = parse_op(op)
    is_pure = Trait.PURE in parsed.traits or Trait.RANGE_ASSUMPTION in parsed.traits
    return is_pure and not (op.regions or parsed.error or has_attributes(op))


def _is_inside(op: Op, ancestor: Op) -> bool:
    """Return whether `op` is nested in `ancestor`, or `ancestor` has no region and is a sibling."""
    return not ancestor.regions or ancestor.start <= op.start < ancestor.span.end


def _get_stable_key(op: Op) -> Hashable:
    """Return a key of `op` that is the same in the next round: its name and enclosing symbols."""
    key = [op.names[0]]
    while op.parent.op:
        op = op.parent.op
        key += filter(None, [get_symbol_name(op)])
    return tuple(key)


def _format_request(request: ConstantRequest, name: str) -> str:
    op, value, type_text = request
    literal = str(bool(value)).lower() if type_text == "i1" else str(value)
    return f"{name} = {format_constant(op, literal, result_type=type_text)}"
