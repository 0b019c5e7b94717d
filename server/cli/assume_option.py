"""`--assume`: hypotheses from the command line."""

from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Sequence

from ...analysis.checks.hypotheses import check_hypotheses
from ...analysis.session.analysis import Analysis
from ...analysis.session.hypotheses import (
    Hypothesis,
    HypothesisError,
    find_statements,
    parse_hypothesis,
)
from ...parser import Document
from .console import CommandError, print_error
from .files import get_display_name, read_text


def add_assume_option(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--assume",
        metavar="HYPOTHESIS",
        type=_parse_argument,
        action="append",
        default=[],
        help="'[LINE:]%%name:udiv=64,umin=0,umax=4096'; what follows from it is an assumed fact",
    )


def load_analysis(
    path: str, index_width: int, hypotheses: Sequence[Hypothesis], is_only_file: bool = True
) -> Analysis:
    """Read `path`. If it `is_only_file`, each of `hypotheses` must name a value in it."""
    document = Document(read_text(path))
    if hypotheses and is_only_file:
        resolved = {
            statement.hypothesis
            for section in document.sections
            for statement in find_statements(document, section, hypotheses)
        }
        for each in hypotheses:
            if each not in resolved:
                suffix = "" if each.line is None else f" on line {each.line + 1}"
                name = get_display_name(path)
                raise CommandError(f"--assume: {name} has no value {each.name}{suffix}")
    return Analysis(document, index_width, hypotheses)


def report_ignored_hypotheses(analysis: Analysis, path: str) -> None:
    """Print a warning for each hypothesis that is invalid or contradictory."""
    for section in analysis.document.sections:
        for diagnostic in check_hypotheses(analysis, section):
            location = f"{get_display_name(path)}:{diagnostic.span.start[0] + 1}"
            print_error(f"{location}: warning: {diagnostic.message}")


def _parse_argument(text: str) -> Hypothesis:
    try:
        return parse_hypothesis(text)
    except HypothesisError as error:
        raise ArgumentTypeError(str(error)) from None
