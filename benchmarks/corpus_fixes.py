"""Fixes real files, and checks that `fix` is idempotent and that the verifiers accept its output.

python -m benchmarks.corpus_fixes CORPUS

A file is verified section by section, as lit tests mix valid sections with invalid ones.
"""

import argparse
import time
from collections import Counter
from pathlib import Path

from mlir_lens.analysis.rewrites.fix_all import fix_all
from mlir_lens.parser import Document, Span
from tests.analysis.rewrites.checks import get_verifier_error

VERIFIERS = ("mlir-opt-22", "iree-opt")


def split_sections(text):
    document = Document(text)
    return [document.get_text(Span(each.start, each.end)) for each in document.sections]


def find_violations(text, fixed, counts):
    if fix_all(fixed).text != fixed:
        yield "a second fix changes it"
    pairs = dict.fromkeys(zip(split_sections(text), split_sections(fixed), strict=True))
    for before, after in pairs:
        for tool in VERIFIERS if before != after else ():
            if not get_verifier_error(tool, before):
                counts[f"distinct changed sections that {tool} accepted before"] += 1
                if error_message := get_verifier_error(tool, after):
                    yield f"{tool}: {error_message[:500]}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    counts = Counter(violations=0)
    for path in sorted(parser.parse_args().corpus.rglob("*.mlir")):
        text = path.read_bytes().decode(errors="surrogateescape")
        start = time.process_time()
        result = fix_all(text)
        counts["CPU seconds"] += time.process_time() - start
        counts.update(files=1, fixes=result.count)
        if result.text != text:
            counts["files changed"] += 1
            for violation in find_violations(text, result.text, counts):
                counts["violations"] += 1
                print(f"{path}: {violation}", flush=True)
    for name, count in counts.items():
        print(f"{name}: {count:,.0f}")
    raise SystemExit(counts["violations"] > 0)


if __name__ == "__main__":
    main()
