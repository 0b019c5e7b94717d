"""`mlir-lens annotate`: answers the probes of IREE's divisibility tests, as its test pass does."""

from argparse import ArgumentParser, Namespace

from ...analysis.ide.annotate import annotate_probes
from ...analysis.session.analysis import Analysis
from ...parser import Document, apply_text_edits
from .console import ExitStatus, write_source_text
from .files import read_source
from .options import add_file_argument, add_index_width_option


def add_arguments(parser: ArgumentParser) -> None:
    add_file_argument(parser)
    add_index_width_option(parser)


def run_command(arguments: Namespace) -> int:
    text = read_source(arguments.file).utf8_text
    edits = annotate_probes(Analysis(Document(text), arguments.index_width))
    write_source_text(apply_text_edits(text, edits))
    return ExitStatus.SUCCESS
