"""Warnings for the FileCheck directives of a lit test."""

import re
from collections.abc import Iterator, Sequence

from ...parser import Span
from .diagnostic import Diagnostic
from .typo_correction import compute_edit_distance

#: Only a file with `RUN:` in this many leading lines is checked, so others cost constant time.
HEADER_LINE_COUNT = 100

_SUFFIXES = ("", "-NEXT", "-SAME", "-NOT", "-DAG", "-LABEL", "-EMPTY")
_INVOCATION = re.compile(r"FileCheck\b([^|\n]*)")
_PREFIX_OPTION = re.compile(r"""-check-prefix(?:es)?[=\s]+["']?([\w,-]+)""")
_DEFINE_OPTION = re.compile(r"""-D\s*["']?(?:#(?:%[^,\s]*,)?)?(\$?\w+)""")
_DEFINITION = re.compile(r"\[\[(?:#\s*(?:%[^,\s]*,)?\s*)?(\$?\w+)\s*:")
# The first two alternatives skip a regular expression and a definition.
_USE = re.compile(r"\{\{.*?(?:\}\}|$)|\[\[\$?\w+:.*?(?:\]\]|$)|\[\[#?(\$?[A-Za-z_]\w*)\]\]")
_DIRECTIVE = re.compile(r"\s*//+\s*([A-Za-z][\w-]*):")
_COUNT_SUFFIX = re.compile(r"-COUNT-\d+$")


def check_directives(lines: Sequence[str]) -> Iterator[Diagnostic]:
    """Report the undefined FileCheck variables and the misspelt directives in `lines`."""
    if not any("RUN:" in line for line in lines[:HEADER_LINE_COUNT]):
        return
    script = _join_run_lines(lines)
    prefixes = _find_prefixes(script)
    directives = {prefix + suffix for prefix in prefixes for suffix in _SUFFIXES}
    defined_names = set(_DEFINE_OPTION.findall(script))
    defined_names.update(
        name for line in lines if "[[" in line for name in _DEFINITION.findall(line)
    )
    for index, line in enumerate(lines):
        if not (match := _DIRECTIVE.match(line)):
            continue
        if _COUNT_SUFFIX.sub("", match[1]) in directives:
            for use in _USE.finditer(line, match.end()):
                # A lit substitution may expand to `-D` options.
                if use[1] and use[1] not in defined_names and "%{" not in script:
                    message = f"FileCheck variable '{use[1]}' is never defined"
                    yield _create_warning(index, use, "undefined-check-variable", message)
        elif match[1] not in script:
            corrections = [each for each in directives if _is_misspelling(match[1], each)]
            if corrections:
                message = f"FileCheck ignores '{match[1]}'; did you mean '{min(corrections)}'?"
                yield _create_warning(index, match, "unknown-directive", message)


def _join_run_lines(lines: Sequence[str]) -> str:
    commands = (line.partition("RUN:")[2].strip() for line in lines if "RUN:" in line)
    return "\n".join(commands).replace("\\\n", " ")


def _find_prefixes(script: str) -> set[str]:
    """Return the prefixes of the FileCheck invocations in `script` that read this file."""
    return {
        prefix
        for arguments in _INVOCATION.findall(script)
        if "%s" in arguments.split()
        for option in _PREFIX_OPTION.findall(arguments) or ["CHECK"]
        for prefix in option.split(",")
    }


def _is_misspelling(written: str, directive: str) -> bool:
    """Return whether one edit separates the two, other than in a number or a short variant name."""
    if compute_edit_distance(written, directive, 1) != 1:
        return False
    if re.findall(r"\d+", written) != re.findall(r"\d+", directive):
        return False
    changed_parts = set(directive.split("-")) - set(re.split("[-_]", written))
    return all(len(part) > 3 or f"-{part}" in _SUFFIXES for part in changed_parts)


def _create_warning(line: int, match: re.Match[str], code: str, message: str) -> Diagnostic:
    return Diagnostic(Span((line, match.start(1)), (line, match.end(1))), "warning", code, message)
