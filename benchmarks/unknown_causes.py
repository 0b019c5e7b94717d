"""Ranks the ops that leave scalar integers without a fact, and dynamic extents without a source.

Booleans are not counted: a comparison usually has both outcomes.

python -m benchmarks.unknown_causes CORPUS
"""

import argparse
from collections import Counter
from pathlib import Path

from benchmarks.corpus_errors import iterate_clean_files
from benchmarks.tables import print_table
from mlir_lens.analysis.session.analysis import Analysis
from mlir_lens.analysis.solver.derived import DerivedInteger, Extent, get_derived_integer
from mlir_lens.analysis.transfer.sources import Copy
from mlir_lens.parser import Document, Kind, Role
from mlir_lens.parser.ops import Trait, get_declared_type, parse_op, parse_type

ARGUMENT_CAUSE = "a function argument"
LOAD_CAUSE = "a load from memory"


def iterate_values(document, section_step):
    """Yield the values of a file, or of every `section_step`-th section of a pass dump."""
    is_dump = any(section.banner for section in document.sections)
    for section in document.sections[:: section_step if is_dump else 1]:
        for op in section.walk_ops():
            yield from ((op, index, number) for index, number in op.template.results)
            for index in parse_op(op).arguments or op.template.binders:
                yield op, index, 0


def is_unknown(analysis, definition):
    state = analysis.get_state(definition)
    return state is not None and state.value_range == definition.get_top().value_range


def find_unknown_source(analysis, definition):
    """Follow unknown inputs from `definition`, and return the last one."""
    visited = {definition}
    while True:
        unknown_inputs = (
            node
            for node in definition.inputs
            if getattr(node, "width", None) and node not in visited and is_unknown(analysis, node)
        )
        source = next(unknown_inputs, None)
        if source is None:
            return definition
        visited.add(definition := source)


def find_extent_source(analysis, extent):
    """Return the extent that `extent` copies if nothing defines that one, and otherwise None."""
    state = analysis.get_state(extent)
    if state is None or state.value_range.signed.value is not None:
        return None
    visited = set()
    while isinstance(extent.transfer_function, Copy) and extent not in visited:
        visited.add(extent)
        extent = extent.transfer_function.operands[0]
    return extent if isinstance(extent, DerivedInteger) and not extent.inputs else None


def describe_cause(definition):
    op = definition.op
    value = getattr(definition, "owner", definition).value
    if value is None or op.template.values[value[1]].role is Role.RESULT:
        parsed = parse_op(op)
        return LOAD_CAUSE if Trait.LOAD_LIKE in parsed.traits else f"`{parsed.name}`"
    parsed = parse_op(op.parent.op if op.kind is Kind.LABEL and op.parent.op else op)
    is_function = Trait.FUNCTION_LIKE in parsed.traits
    return ARGUMENT_CAUSE if is_function else f"an argument of `{parsed.name}`"


def iterate_causes(analysis, value):
    """Yield "integers" or "extents" with the cause, or with None, for each that `value` has."""
    type_text = get_declared_type(value)
    value_type = parse_type(value[0], type_text) if type_text else None
    if value_type is None:
        return
    definition = analysis.get_definition(value)
    if value_type.is_integer and (definition.width or 0) > 1:
        source = is_unknown(analysis, definition) and find_unknown_source(analysis, definition)
        yield "integers", describe_cause(source) if source else None
    elif value_type.kind in ("tensor", "memref"):
        for axis, size in enumerate(value_type.shape or ()):
            if size is None:
                extent = get_derived_integer(definition, Extent(axis), analysis.index_width)
                source = find_extent_source(analysis, extent)
                yield "extents", source and describe_cause(source)


def print_causes(kind, causes, row_count):
    total = causes.total()
    unknown_count = total - causes.pop(None, 0)
    print(
        f"{unknown_count:,} of {total:,} {kind} are unknown ({unknown_count / (total or 1):.1%})\n"
    )
    rows = ((cause, f"{count:,}") for cause, count in causes.most_common(row_count))
    print_table(["Cause", kind.capitalize()], rows)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, nargs="+")
    parser.add_argument("--rows", type=int, default=15, help="causes to print")
    parser.add_argument("--section-step", type=int, default=10, help="sampling of pass dumps")
    arguments = parser.parse_args()
    causes = {"integers": Counter(), "extents": Counter()}
    for directory in arguments.corpus:
        for _, text in iterate_clean_files(directory):
            analysis = Analysis(Document(text))
            for value in iterate_values(analysis.document, arguments.section_step):
                for kind, cause in iterate_causes(analysis, value):
                    causes[kind][cause] += 1
    for kind, counts in causes.items():
        print_causes(kind, counts, arguments.rows)


if __name__ == "__main__":
    main()
