"""The first lines of a hover: a value's closed form, then those of the names that it keeps."""

from ....parser.affine import Printer
from ...algebra.constraint_context import Maximum, Minimum
from ...algebra.linear import Linear, LinearError, linearize_expr
from ...graph.nodes import Definition
from ...session.analysis import Analysis
from .closed_form import MAX_SIZE, Expander, Expansion
from .value_labels import format_operand, is_shown_signed

_PREFERRED_LENGTH = 80
_MAX_LENGTH = 400
_MAX_LINES = 4
_SIZE_LIMITS = (MAX_SIZE, 6, 3)


def format_formulas(analysis: Analysis, definition: Definition) -> list[str]:
    """Return equations such as `%r = %i * 16 + %tid mod 16`. A root or a constant has none."""
    lines: list[str] = []
    pending = [definition]
    for subject in pending:
        if len(lines) < _MAX_LINES and (formula := _format_formula(analysis, subject)):
            lines.append(f"{format_operand(subject)} = {formula[0]}")
            pending += [root for root in formula[1] if root.value and root not in pending]
        elif subject is definition:
            break
    return lines


def _format_formula(analysis: Analysis, subject: Definition) -> tuple[str, list[Definition]] | None:
    """Return the most expanded form of `subject` that fits on a line, and the roots in it."""
    state = analysis.get_state(subject)
    if state is None or not state.value_range.signed.modulus or not is_shown_signed(subject):
        return None
    formula = expander = None
    for max_size in _SIZE_LIMITS:
        if expander is not None and expander.peak_size <= max_size:
            continue
        expander = Expander(analysis, subject, max_size)
        try:
            if isinstance(state.relation, Minimum | Maximum):
                results = [
                    expander.substitute_operands(subject, Expansion(each)).value
                    for each in state.relation.results
                ]
                text, roots = _format_results(expander, results)
                text = f"{state.relation.kind[:3]}({text})" if len(results) > 1 else text
            else:
                text, roots = _format_results(expander, [expander.expand_definition(subject).value])
        except LinearError:
            continue
        if subject in roots or not all(map(format_operand, roots)):
            continue
        formula = text, roots
        if len(text) <= _PREFERRED_LENGTH:
            break
    return formula if formula and len(formula[0]) <= _MAX_LENGTH else None


def _format_results(expander: Expander, results: list[Linear]) -> tuple[str, list[Definition]]:
    exprs, roots = [expander.build_expr(each) for each in results], expander.roots
    printer = Printer([format_operand(root) or "" for root in roots], [])
    simplified = filter(None, (linearize_expr(expr, len(roots)) for expr in exprs))
    numbers = sorted({number for each in simplified for number in each.walk_variables()})
    return ", ".join(map(printer.format_expr, exprs)), [roots[number] for number in numbers]
