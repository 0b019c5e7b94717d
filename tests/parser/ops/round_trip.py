"""Compares the parse of some text with the parse of the generic form that MLIR prints for it.

MLIR prints the generic form, with explicit types and the input position of each op and argument
as its location. Those positions match each input op with its printed op.
"""

import itertools
import re
import subprocess

from mlir_lens.parser import (
    Document,
    Kind,
    get_defined_values,
    get_results,
    get_value_span,
    resolve_value,
)
from mlir_lens.parser.affine import AffineMap
from mlir_lens.parser.ops import (
    expand_alias,
    get_affine_operands,
    get_affine_structure,
    get_declared_type,
    get_region_arguments,
    get_regions,
    infer_type,
    parse_op,
)
from tests.analysis.algebra.support import UndefinedDivisionError, evaluate_expr

FLAGS = (
    "--split-input-file --allow-unregistered-dialect"
    " --mlir-print-op-generic --mlir-print-debuginfo --mlir-print-local-scope"
)
LOCATION = re.compile(r'loc\("<stdin>":(\d+):(\d+)\)')
ALIAS = re.compile(r"[#!][\w$-]++(?![.<])")
MAP_ATTRIBUTES = (
    "map",
    "condition",
    "lowerBoundMap",
    "upperBoundMap",
    "lowerBoundsMap",
    "upperBoundsMap",
)
UNIT_ATTRIBUTES = ("isExact", "isDisjoint", "nonNeg", "disjoint", "unsignedCmp")
KEYWORD_ATTRIBUTES = ("predicate", "callee", "sym_name", "sym_visibility", "dimension")
INTEGER_ATTRIBUTES = """
    value step steps upper_bound dimension dim ordinal index alignment values range cases
    case_values static_basis staticLowerBound staticUpperBound staticStep static_offsets
    static_sizes static_strides static_position lowerBoundsGroups upperBoundsGroups permutation
    mask offsets sizes known_block_size known_grid_size"""


def print_generic(tool, text):
    """Return the sections of `text` that `tool` accepts, in generic form."""
    run = subprocess.run([tool, *FLAGS.split()], input=text.encode(), capture_output=True)
    return run.stdout.decode(errors="replace")


def collect_valid_ops(document):
    return [
        op for section in document.sections for op in section.walk_ops() if not op.has_parse_error
    ]


class RoundTrip:
    def __init__(self, tool, text, printed):
        self.tool = tool
        self._canonical_types = {}
        self.document = Document(text)
        written = collect_valid_ops(self.document)
        by_name_position = {
            op.get_span(op.template.name_start, op.template.name_start).start: op
            for op in written
            if op.kind is Kind.OPERATION
        }
        arguments = {get_value_span(v).start: v for op in written for v in get_defined_values(op)}
        self.ops = {}
        self.values = {}
        for printed_op in collect_valid_ops(Document(printed)):
            positions = [(int(a) - 1, int(b) - 1) for a, b in LOCATION.findall(printed_op.text)]
            if printed_op.kind is Kind.LABEL and len(positions) == len(printed_op.names):
                for position, value in zip(positions, get_defined_values(printed_op), strict=True):
                    if position in arguments:
                        self.values.setdefault(arguments[position], value)
            # Implicit terminators and bodies share their op's location, and come after it.
            elif positions and (op := by_name_position.pop(positions[-1], None)):
                self.ops[op] = printed_op
                self.values.update(zip(get_results(op), get_results(printed_op), strict=False))

    def find_type_mismatches(self):
        """Return each value whose inferred type differs from MLIR's, with both types."""
        typed = [
            (value, infer_type(value), get_declared_type(printed_value))
            for value, printed_value in self.values.items()
        ]
        self._canonicalize_types(
            {
                expand_aliases(v[0], actual)
                for v, actual, expected in typed
                if actual and actual != expected
            }
        )
        return [
            (value, actual, expected)
            for value, actual, expected in typed
            if not self._is_same_type(value[0], actual, expected)
        ]

    def _canonicalize_types(self, types):
        """Cache the canonical text that the tool prints for each of `types`."""
        types = sorted(types - self._canonical_types.keys())
        if types:
            ops = (f'"a.b"() {{at = {at}}} : () -> ({text})' for at, text in enumerate(types))
            self._canonical_types.update(dict.fromkeys(types))
            for op in collect_valid_ops(
                Document(print_generic(self.tool, "\n// -----\n".join(ops)))
            ):
                if (parsed := parse_op(op)).has_attribute("at"):
                    self._canonical_types[types[parsed.get_integer("at")]] = parsed.result_types[0]

    def _is_same_type(self, op, actual, expected):
        if actual is None or actual == expected:
            return True
        self._canonicalize_types({expand_aliases(op, actual)})
        return self._canonical_types[expand_aliases(op, actual)] == expected

    def find_differences(self):
        """Yield each op whose custom and generic forms parse differently, with the property."""
        for op, printed_op in self.ops.items():
            if parse_op(op).is_parsed:
                yield from (
                    (op, name)
                    for name, is_equal in self._compare_properties(op, printed_op)
                    if not is_equal
                )

    def _compare_properties(self, op, printed_op):
        actual, expected = parse_op(op), parse_op(printed_op)

        def are_same_values(occurrences, printed_occurrences):
            if len(occurrences) != len(printed_occurrences):
                return False
            pairs = zip(occurrences, printed_occurrences, strict=True)
            return all(
                self._matches_value(resolve_value(op, a), resolve_value(printed_op, b))
                for a, b in pairs
            )

        def are_same_groups(groups, printed_groups):
            return len(groups) == len(printed_groups) and all(
                map(are_same_values, groups, printed_groups)
            )

        def are_same_types(types, printed_types):
            pairs = zip(types, printed_types, strict=False)
            are_equal = all(self._is_same_type(op, a, b) for a, b in pairs)
            return are_equal and len(types) == len(printed_types)

        yield "name", actual.name == expected.name
        yield "is_parsed", expected.is_parsed
        yield "result types", are_same_types(actual.result_types, expected.result_types)
        # MLIR's parser merges a value that a subscript repeats, and drops unused bundles.
        maps = [name for name in MAP_ATTRIBUTES if actual.get_affine_source(name)]
        if not maps and actual.name != "llvm.intr.assume":
            yield "operands", are_same_values(actual.operands, expected.operands)
            yield "operand types", are_same_types(actual.operand_types, expected.operand_types)
        if actual.segments:
            yield "segments", are_same_groups(actual.segments, expected.segments)
        successor_operands = [
            [successor.operands for successor in parsed.successors] for parsed in (actual, expected)
        ]
        yield "successors", are_same_groups(*successor_operands)
        for region, printed_region in zip(get_regions(op), get_regions(printed_op), strict=False):
            pairs = itertools.zip_longest(
                get_region_arguments(region), get_region_arguments(printed_region)
            )
            yield "arguments", all(self._matches_value(a, b) for a, b in pairs)
            inner = [self.ops[item] for item in region.items if item in self.ops]
            yield "regions", all(item.parent is printed_region for item in inner)
        for name in maps:
            yield (
                name,
                self._evaluate_map(op, name, self.values)
                == self._evaluate_map(printed_op, name, {}),
            )
        for name in UNIT_ATTRIBUTES:
            yield name, actual.has_attribute(name) == expected.has_attribute(name)
        for name in KEYWORD_ATTRIBUTES:
            yield name, actual.get_word(name) == expected.get_word(name)
        for name in INTEGER_ATTRIBUTES.split():
            yield name, are_same_numbers(actual, expected, name)
        yield (
            "in_bounds",
            actual.get_integers("in_bounds") in (None, expected.get_integers("in_bounds")),
        )
        yield "overflow", actual.get_flags("overflowFlags") == expected.get_flags("overflowFlags")
        yield "assumptions", actual.assumptions == expected.assumptions

    def _matches_value(self, value, printed_value):
        """Return whether `value` matches `printed_value`. True if it has no known match."""
        return value is not None and self.values.get(value, printed_value) == printed_value

    def _evaluate_map(self, op, name, renaming):
        """Evaluate the map `name` on numbers derived from the positions of its printed operands."""
        parsed = get_affine_structure(op, name)
        values = [resolve_value(op, index) for index in get_affine_operands(op, name)]
        printed_values = [renaming.get(value, value) for value in values]
        numbers = [
            printed_value[0].line * 31 + printed_value[1] * 7 + printed_value[2] + 1
            for printed_value in printed_values
        ]
        if not isinstance(parsed, AffineMap) or parsed.operand_count != len(numbers):
            return numbers
        dims, symbols = numbers[: len(parsed.dims)], numbers[len(parsed.dims) :]
        try:
            return [evaluate_expr(result, dims, symbols) for result in parsed.results]
        except UndefinedDivisionError:
            return None


def are_same_numbers(actual, expected, name):
    """MLIR prints `255 : i8` as -1, equal elements as a splat, and long lists in hex."""
    written, printed = actual.get_integers(name), expected.get_integers(name)
    if written is None or printed is None:
        return written == printed or name == "value"
    if name == "value" and len(printed) == 1:
        printed *= len(written)
    if len(written) != len(printed):
        return False
    pairs = zip(written, printed, strict=True)
    return all(a == b or (name == "value" and abs(a - b).bit_count() == 1) for a, b in pairs)


def expand_aliases(op, text):
    """Return `text` with all aliases expanded."""
    return ALIAS.sub(lambda alias: expand_aliases(op, expand_alias(op, alias[0]) or "?"), text)
