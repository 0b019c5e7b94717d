"""Compares our definition of each value with that of `mlir-lsp-server`, on files it accepts.

python -m benchmarks.definitions CORPUS [--server mlir-lsp-server-22] [--every N]
"""

import argparse
import subprocess
from collections import Counter
from itertools import islice
from pathlib import Path

from benchmarks.corpus_errors import iterate_clean_files
from benchmarks.lsp_client import (
    ERROR_SEVERITY,
    LanguageClient,
    OpenDocument,
    ServerError,
    encode_position,
)
from mlir_lens.parser import Document, get_value_span, resolve_value

#: The peer searches the whole file for each answer.
USES_PER_FILE = 1_000


def iterate_uses(document):
    """Yield the position of each use of a value, and that of its definition or None."""
    for section in document.sections:
        for op in section.walk_ops():
            for index in range(len(op.names)):
                value = resolve_value(op, index)
                if value is None or value[:2] != (op, index):
                    yield op.get_name_span(index).start, value and get_value_span(value).start


def compare_definitions(command, path, text):
    counts = Counter()
    with LanguageClient([command, "--log=error"], stderr=subprocess.DEVNULL) as peer:
        peer_document = OpenDocument(peer, text)
        if any(each["severity"] == ERROR_SEVERITY for each in peer_document.wait_for_diagnostics()):
            return counts
        counts["files"] = 1
        document = Document(text)
        for (line, column), ours in islice(iterate_uses(document), USES_PER_FILE):
            position = encode_position((line, column + 1))
            locations = peer_document.request_feature("definition", position=position)
            starts = [location["range"]["start"] for location in locations]
            theirs = [(start["line"], start["character"]) for start in starts]
            category = "agree" if ours in theirs else "differ" if theirs else "unanswered"
            counts[category] += 1
            if category == "differ":
                print(f"{path}:{line + 1}:{column + 1}: ours {ours}, theirs {theirs}")
    return counts


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--server", default="mlir-lsp-server-22")
    parser.add_argument("--every", type=int, default=1, help="take every Nth file")
    arguments = parser.parse_args()
    counts = Counter()
    for path, text in islice(iterate_clean_files(arguments.corpus), 0, None, arguments.every):
        try:
            counts += compare_definitions(arguments.server, path, text)
        except ServerError:
            counts["files on which the peer crashed"] += 1
    print(*(f"{name}: {count:,}" for name, count in counts.items()), sep="\n")
    print(f"agreement: {counts['agree'] / (counts['agree'] + counts['differ']):.3%}")


if __name__ == "__main__":
    main()
