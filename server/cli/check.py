"""`mlir-lens check`: the diagnostics of files and directories."""

import sys
from argparse import ArgumentParser, Namespace
from collections import Counter
from functools import partial
from itertools import chain
from typing import NamedTuple

from ...analysis.checks.codes import CODES, HINT_CODES
from ...analysis.checks.diagnostic import Diagnostic, format_count
from ...analysis.ide.diagnostics.driver import Shard, compute_diagnostics
from ...analysis.session.hypotheses import Hypothesis
from ...parser import Document
from ...parser.ops.user_ops import UserOp, set_user_ops
from .assume_option import add_assume_option, load_analysis
from .batch import Batch, FileShard
from .console import CommandError, ExitStatus, should_use_color
from .files import get_display_name
from .formats import build_json_object, format_annotation, format_text
from .json_array import encode_objects, print_json_array
from .options import (
    add_color_option,
    add_index_width_option,
    add_jobs_option,
    add_paths_argument,
    parse_timeout,
)
from .repeats import Finding, create_finding, merge_repeats
from .tablegen_option import add_tablegen_options, load_user_ops


class Options(NamedTuple):
    format: str
    is_colored: bool
    index_width: int
    ignored_codes: frozenset[str]
    verifier: list[str]
    verifier_timeout: float
    hypotheses: list[Hypothesis]
    user_ops: dict[str, UserOp]


class CheckResult(NamedTuple):
    """The output for one file or shard."""

    findings: list[Finding]
    objects: list[dict[str, object]]
    is_last_shard: bool
    verifier_failure: str | None


def add_arguments(parser: ArgumentParser) -> None:
    add_paths_argument(parser)
    parser.add_argument(
        "--format", choices=("text", "json", "github"), default="text", help="default: text"
    )
    parser.add_argument("--fail-on-warnings", action="store_true", help="exit with 1 on these too")
    parser.add_argument("--no-hints", action="store_true", help="report errors and warnings only")
    parser.add_argument(
        "--ignore",
        metavar="CODE[,CODE]",
        type=lambda codes: [code.strip() for code in codes.split(",") if code.strip()],
        action="extend",
        default=[],
        help="do not report these codes",
    )
    parser.add_argument(
        "--verifier", metavar="COMMAND", help="also run this tool on each file, such as iree-opt"
    )
    parser.add_argument(
        "--verifier-timeout",
        metavar="SECONDS",
        type=parse_timeout,
        default=10.0,
        help="the verifier's timeout for one file (default: 10)",
    )
    add_tablegen_options(parser)
    add_assume_option(parser)
    add_index_width_option(parser)
    add_jobs_option(parser)
    add_color_option(parser)


def run_command(arguments: Namespace) -> int:
    options = _build_options(arguments)
    # The verifier needs the whole file, and its errors are deduplicated against all of ours.
    batch = Batch(arguments.paths, arguments.jobs, splits_files=not options.verifier)
    fragments = []
    findings: dict[str, list[Finding]] = {}
    severities: Counter[str] = Counter()
    for path, result in batch.run_task(partial(_check_file, options, len(batch.files) == 1)):
        findings.setdefault(path, []).extend(result.findings)
        if result.is_last_shard:
            for finding in merge_repeats(findings.pop(path)):
                sys.stdout.write(finding.text)
                severities[finding.severity] += 1
        fragments += encode_objects(result.objects)
        if result.verifier_failure is not None:
            batch.report_error(CommandError(f"{get_display_name(path)}: {result.verifier_failure}"))
    if options.format == "json":
        print_json_array(fragments)
    elif severities or (sys.stderr.isatty() and batch.status == ExitStatus.SUCCESS):
        sys.stdout.flush()
        print(_format_summary(severities, len(batch.files)), file=sys.stderr)
    has_failed = severities["error"] or (arguments.fail_on_warnings and severities["warning"])
    return max(batch.status, ExitStatus.FINDINGS if has_failed else ExitStatus.SUCCESS)


def _build_options(arguments: Namespace) -> Options:
    for code in arguments.ignore:
        if code not in CODES:
            raise CommandError(f"--ignore: {code} is not one of {', '.join(sorted(CODES))}")
    verifier = []
    if arguments.verifier is not None:
        from .verifier_option import parse_command

        verifier = parse_command(arguments.verifier)
    return Options(
        arguments.format,
        should_use_color(arguments.color),
        arguments.index_width,
        frozenset(arguments.ignore).union(HINT_CODES if arguments.no_hints else ()),
        verifier,
        arguments.verifier_timeout,
        arguments.assume,
        load_user_ops(arguments),
    )


def _check_file(options: Options, is_only_file: bool, shard: FileShard) -> CheckResult:
    path, shard_index, shard_count = shard
    set_user_ops(options.user_ops)
    analysis = load_analysis(path, options.index_width, options.hypotheses, is_only_file)
    document = analysis.document
    batches = compute_diagnostics(analysis, options.ignored_codes, Shard(shard_index, shard_count))
    diagnostics = list(chain.from_iterable(batches))
    failure = (
        _add_verifier_diagnostics(diagnostics, document, options) if options.verifier else None
    )
    diagnostics.sort(key=lambda diagnostic: diagnostic.span)
    name, objects = get_display_name(path), []
    if options.format == "json":
        objects = [build_json_object(name, each) for each in diagnostics]
        findings = [Finding("", each.severity) for each in diagnostics]
    elif options.format == "github":
        findings = [Finding(format_annotation(name, each), each.severity) for each in diagnostics]
    else:
        findings = [
            create_finding(document, each, format_text(name, each, document, options.is_colored))
            for each in diagnostics
        ]
    return CheckResult(findings, objects, shard_index + 1 == shard_count, failure)


def _add_verifier_diagnostics(
    diagnostics: list[Diagnostic], document: Document, options: Options
) -> str | None:
    """Append the verifier's diagnostics to `diagnostics`. Return its error message if it fails."""
    from ..verifier import VerifierError, deduplicate_verifier_diagnostics
    from .verifier_option import run_verifier

    try:
        verifier_diagnostics = run_verifier(options.verifier, document, options.verifier_timeout)
    except VerifierError as error:
        return str(error)
    diagnostics += deduplicate_verifier_diagnostics(
        verifier_diagnostics, diagnostics, options.ignored_codes
    )
    return None


def _format_summary(severities: Counter[str], file_count: int) -> str:
    counts = [
        format_count(severities[severity], noun)
        for severity, noun in (
            ("error", "error"),
            ("warning", "warning"),
            ("information", "remark"),
            ("hint", "hint"),
        )
        if severities[severity]
    ]
    return f"{', '.join(counts) or 'Nothing to report'} in {format_count(file_count, 'file')}"
