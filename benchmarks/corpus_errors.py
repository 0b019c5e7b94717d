"""Counts the parser's false errors on real files, and the misspelt operands that it detects.

python -m benchmarks.corpus_errors CORPUS
"""

import argparse
import random
import re
from pathlib import Path

from mlir_lens.parser import Document, find_syntax_errors, find_unresolved_uses, resolve_value

MAY_BE_INVALID = re.compile(r"expected-error|RUN: not|XFAIL")


def iterate_clean_files(directory):
    """Yield the path and text of each file in `directory` that expects no error."""
    for path in sorted(directory.rglob("*.mlir")):
        text = path.read_text(errors="surrogateescape")
        if not MAY_BE_INVALID.search(text):
            yield path, text


def find_errors(document):
    """Yield the line and message of each syntax error and undefined value."""
    for section in document.sections:
        for batch in find_syntax_errors(section):
            yield from ((error.span.start[0], error.message) for error in batch)
        for op in section.walk_ops():
            for index in find_unresolved_uses(op):
                yield op.get_name_span(index).start[0], f"undefined {op.names[index]}"


def misspell_one_use(document, rng):
    """Rename a random use and return its line, or None if the file uses no value."""
    occurrences = [
        (op, index)
        for section in document.sections
        for op in section.walk_ops()
        for index in range(len(op.names))
    ]
    rng.shuffle(occurrences)
    for op, index in occurrences:
        value = resolve_value(op, index)
        if value is not None and value[:2] != (op, index):
            span = op.get_name_span(index)
            document.apply_edit(span, "%misspelt")
            return span.start[0]
    return None


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--show-missed", action="store_true")
    arguments = parser.parse_args()
    rng = random.Random(0)
    file_count = flagged_count = misspelt_count = detected_count = 0
    for path, text in iterate_clean_files(arguments.corpus):
        document = Document(text)
        file_count += 1
        if errors := list(find_errors(document)):
            flagged_count += 1
            line, message = min(errors)
            print(f"{path}:{line + 1}: {message}\n    {document.get_line(line).strip()[:150]}")
        elif (line := misspell_one_use(document, rng)) is not None:
            misspelt_count += 1
            if (line, "undefined %misspelt") in find_errors(document):
                detected_count += 1
            elif arguments.show_missed:
                print(f"missed: {document.get_line(line).strip()[:150]}")
    clean_count = file_count - flagged_count
    print(f"{clean_count} of {file_count} files have no error ({clean_count / file_count:.2%})")
    recall = detected_count / misspelt_count
    print(f"{detected_count} of {misspelt_count} misspelt operands detected ({recall:.2%})")


if __name__ == "__main__":
    main()
