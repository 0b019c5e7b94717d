"""Binds the operands and types of an op to the named groups of its `OpSchema`."""

from itertools import accumulate, pairwise
from typing import TypeVar

from ..templates import OpTemplate
from .attributes import parse_dictionary
from .cursor import Cursor, OpParseError
from .parsed_op import ParsedOp, Types
from .schema import AttributeSchema, OpSchema, SyntaxElement, ValueSchema, declare_groups
from .syntax import parse_indices, parse_mixed_list
from .type_text import get_element_type, replace_element_type
from .value_groups import parse_value_groups

Item = TypeVar("Item")

_ATTRIBUTE_STARTS = ("@", '"', "[", "#")


class Binding:
    """The groups of one op template, by name. A group that is missing is unknown."""

    def __init__(self, schema: OpSchema) -> None:
        self.schema = schema
        #: The occurrence indices of each operand group.
        self.values: dict[str, tuple[int, ...]] = {}
        self.types: dict[str, Types] = {}
        #: For an operand group in a list such as `[%a, 4]`, the list's static entries.
        self.index_lists: dict[str, tuple[int, ...]] = {}
        #: Where the custom form differs from the schema's syntax. Then no group is known.
        self.error: OpParseError | None = None

    def get_operand_types(self) -> dict[int, str | None]:
        """Map the occurrence index of each operand to its type."""
        return {
            index: type_text
            for name, indices in self.values.items()
            for index, type_text in zip(indices, self.types.get(name, ()), strict=False)
        }

    def get_result_types(self) -> Types | None:
        """Return the type of each result, or None if their number is unknown."""
        types: Types = ()
        for group in self.schema.results:
            if group.quantifier and group.name not in self.types:
                return None
            types += self.types.get(group.name, (None,))
        return types


def bind_schema(schema: OpSchema, template: OpTemplate, parsed: ParsedOp) -> Binding:
    """Bind the groups of `parsed` if it is complete, or else match the syntax in `schema`."""
    binding = Binding(schema)
    if parsed.is_parsed or parsed.signature:
        binding.values = _split_groups(schema.operands, parsed.operands, parsed)
        binding.types = _split_groups(schema.operands, parsed.operand_types, parsed)
        binding.types |= _split_groups(schema.results, parsed.result_types)
        for name in binding.values if parsed.literals or parsed.spans else ():
            static = parsed.get_integers(f"static_{name.removeprefix('dynamic_')}")
            # A generic op may have a splat, which gives no length.
            if static is not None and not parsed.signature:
                binding.index_lists[name] = static
    elif schema.syntax and not template.is_generic:
        try:
            _SyntaxMatcher(binding, template).match_op()
        except OpParseError as error:
            binding = Binding(schema)
            binding.error = error.with_traceback(None)
        else:
            _infer_types(binding, len(template.results))
    return binding


def _split_groups(
    groups: tuple[ValueSchema, ...], items: tuple[Item, ...], parsed: ParsedOp | None = None
) -> dict[str, tuple[Item, ...]]:
    """Divide `items` among `groups`, by the segments of `parsed` if several are variadic."""
    declared = parse_value_groups(declare_groups(groups))
    if not declared.accepts_count(len(items)):
        return {}
    if len(declared.variadic) < 2:
        return {name: items[declared.get_slice(name, len(items))] for name in declared.names}
    if parsed is None or not declared.accepts_segments(parsed.segments):
        return {}
    bounds = pairwise(accumulate(map(len, parsed.segments), initial=0))
    return {name: items[slice(*each)] for name, each in zip(declared.names, bounds, strict=True)}


def _infer_types(binding: Binding, result_count: int) -> None:
    """Add the types that the custom form omits because the schema determines them."""
    schema, types = binding.schema, binding.types
    counts = {name: len(indices) for name, indices in binding.values.items()}
    counts |= {group.name: 1 for group in schema.results if not group.quantifier}
    if result_count == len(schema.results) == 1:
        counts[schema.results[0].name] = 1

    def set_default_type(name: str, type_text: str | None) -> None:
        if type_text and name in counts:
            types.setdefault(name, (type_text,) * counts[name])

    for group in schema.operands + schema.results:
        set_default_type(group.name, group.fixed_type)
    # A second pass serves a constraint that depends on a later one.
    for relation, names in schema.constraints * 2:
        sources = names if relation == "same_type" else names[:1]
        source = next((each for name in sources for each in types.get(name, ())), None)
        if source and relation == "same_type":
            for name in names:
                set_default_type(name, source)
        elif source and relation == "element_of":
            set_default_type(names[1], get_element_type(source))
        elif source and relation == "boolean_of":
            set_default_type(names[1], replace_element_type(source, "i1"))


class _SyntaxMatcher:
    """Interprets `OpSchema.syntax` on the text of a template."""

    def __init__(self, binding: Binding, template: OpTemplate) -> None:
        schema = binding.schema
        self._binding = binding
        self._cursor = Cursor(template, template.name_end)
        self._operands = {group.name: group for group in schema.operands}
        self._groups = {group.name: group for group in schema.results} | self._operands
        self._attributes = {each.name: each for each in schema.attributes}

    def match_op(self) -> None:
        cursor, syntax = self._cursor, self._binding.schema.syntax
        for element in syntax:
            self._match_element(element)
        if syntax[-1].kind != "unknown" and not cursor.is_at_end():
            raise cursor.create_error("the end of the op")

    def _match_element(self, element: SyntaxElement) -> None:
        cursor, values = self._cursor, self._binding.values
        match element.kind, *element.arguments:
            case "literal", token:
                (cursor.expect_keyword if token.isidentifier() else cursor.expect_token)(token)
            case "variable", name:
                self._match_variable(name)
            case "types", name:
                self._match_types(name)
            case "function_type", inputs, outputs:
                start = cursor.position
                for name, types in zip(
                    (inputs, outputs), cursor.parse_function_type(), strict=True
                ):
                    self._assign_types(name, tuple(types), start)
            case ("dictionary",):
                parse_dictionary(cursor, ParsedOp("", cursor.text))
            case ("optional",):
                is_present = self._is_at(element.children[0])
                for child in element.children:
                    if is_present:
                        self._match_element(child)
                    elif child.kind == "variable" and child.arguments[0] in self._operands:
                        values[child.arguments[0]] = ()
            case "index_list", name:
                parsed, brackets = ParsedOp("", cursor.text), "()" if cursor.is_at("(") else "[]"
                values[name] = tuple(parse_mixed_list(cursor, parsed, name, brackets))
                self._binding.index_lists[name] = parsed.get_integers(name) or ()
            case "dependencies", name:
                cursor.accept_keyword("async")
                values[name] = tuple(parse_indices(cursor) if cursor.is_at("[") else ())

    def _is_at(self, element: SyntaxElement) -> bool:
        """Return whether the optional group that starts with `element` is present."""
        cursor, name = self._cursor, element.arguments[0] if element.arguments else ""
        if element.kind == "types":
            return cursor.is_at_type()
        if element.kind == "literal":
            return self._peek_word() == name if name.isidentifier() else cursor.is_at(name)
        if name in self._operands:
            return cursor.is_at("%")
        if attribute := self._attributes.get(name):
            return self._peek_word() in attribute.keywords or cursor.is_at(_ATTRIBUTE_STARTS)
        return cursor.is_at_region()

    def _peek_word(self) -> str | None:
        return Cursor(self._cursor.template, self._cursor.position).accept_word()

    def _match_variable(self, name: str) -> None:
        cursor = self._cursor
        if group := self._operands.get(name):
            values = [cursor.parse_value()] if not group.quantifier or cursor.is_at("%") else []
            while values and group.quantifier == "*" and cursor.accept_token(","):
                values.append(cursor.parse_value())
            self._binding.values[name] = tuple(values)
        elif attribute := self._attributes.get(name):
            self._skip_attribute(attribute)
        elif name not in self._binding.schema.regions:
            cursor.parse_name("^", "a block")
        elif cursor.is_at_region():
            cursor.expect_region()

    def _skip_attribute(self, attribute: AttributeSchema) -> None:
        cursor = self._cursor
        if attribute.is_unit:
            return
        if cursor.is_at(("[", "<", "{")):
            cursor.skip_group()
        elif cursor.is_at("@"):
            cursor.parse_name("@", "a symbol")
            while cursor.accept_token("::"):
                cursor.parse_name("@", "a symbol")
        else:
            cursor.skip_literal()

    def _match_types(self, name: str) -> None:
        cursor, start = self._cursor, self._cursor.position
        groups = self._get_groups(name)
        if len(groups) == 1 and not groups[0].quantifier:
            types = [cursor.parse_type()]
        elif name == "results" and cursor.is_at("("):
            types = cursor.parse_result_types()
        else:
            types = cursor.parse_types()
        self._assign_types(name, tuple(types), start)

    def _get_groups(self, name: str) -> tuple[ValueSchema, ...]:
        """Return the group `name`, or all those that `operands` or `results` stands for."""
        if name in self._groups:
            return (self._groups[name],)
        return self._binding.schema.operands if name == "operands" else self._binding.schema.results

    def _assign_types(self, name: str, types: Types, position: int) -> None:
        groups, values = self._get_groups(name), self._binding.values
        are_bound = groups and all(group.name in values for group in groups)
        if are_bound and len(types) != sum(len(values[group.name]) for group in groups):
            raise OpParseError("one type for each operand", position, is_certain=True)
        self._binding.types |= _split_groups(groups, types)
