"""Plants everyday mistakes in real files, and counts those that mlir-lens reports.

python -m benchmarks.planted_mistakes CORPUS [--seed N] [--half 0|1]

A mistake counts only if `mlir-opt` accepts the original text and rejects the changed text. It is
reported if the changed text has an error or an `unknown-op` warning, and the original has neither.
"""

import argparse
import random
import re
import subprocess
import zlib
from collections import Counter
from pathlib import Path

from benchmarks.corpus_errors import iterate_clean_files
from benchmarks.mutations import MUTATIONS, find_core_lines
from benchmarks.tables import print_table
from mlir_lens.analysis.checks.codes import HINT_CODES
from mlir_lens.analysis.ide.diagnostics.driver import compute_diagnostics
from mlir_lens.analysis.session.analysis import Analysis
from mlir_lens.parser import Document

MAX_LINE_COUNT = 300
MAX_ATTEMPTS_PER_MISTAKE = 30


def is_accepted(judge, text):
    return subprocess.run([judge], input=text.encode(), capture_output=True).returncode == 0


def is_reported(text):
    batches = compute_diagnostics(Analysis(Document(text)), HINT_CODES)
    return any(
        each.severity == "error" or each.code == "unknown-op" for batch in batches for each in batch
    )


def load_sections(corpus, half):
    """Return the short sections of each file in `half` of `corpus`, without their comments."""
    files = []
    for path, text in iterate_clean_files(corpus):
        if half is None or zlib.crc32(path.name.encode()) % 2 == half:
            sections = (
                [line for line in section.splitlines() if not line.lstrip().startswith("//")]
                for section in re.split(r"// -----.*", text)
            )
            if short := [lines for lines in sections if 3 < len(lines) <= MAX_LINE_COUNT]:
                files.append((path, short))
    return files


class MistakePlanter:
    def __init__(self, files, judge, rng):
        self.files = files
        self.judge = judge
        self.rng = rng
        self.validity_by_text = {}
        self.valid_change_count = self.false_report_count = 0

    def is_valid(self, text):
        if text not in self.validity_by_text:
            self.validity_by_text[text] = is_accepted(self.judge, text) and not is_reported(text)
        return self.validity_by_text[text]

    def plant_mistake(self, mutate):
        """Return a path, a line, its replacement and the invalid text, or None on failure."""
        path, sections = self.rng.choice(self.files)
        lines = self.rng.choice(sections)
        changes = [
            (number, changed)
            for number in find_core_lines(lines)
            if (changed := mutate(lines[number], self.rng)) not in (None, lines[number])
        ]
        if not changes or not self.is_valid("\n".join(lines)):
            return None
        number, changed = self.rng.choice(changes)
        text = "\n".join([*lines[:number], changed, *lines[number + 1 :]])
        if not is_accepted(self.judge, text):
            return path, lines[number], changed, text
        self.valid_change_count += 1
        if is_reported(text):
            self.false_report_count += 1
            print(f"False report: {path}\n  + {changed.strip()}")
        return None


def parse_arguments():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--count", type=int, default=40, help="mistakes of each kind")
    parser.add_argument("--half", type=int, choices=(0, 1), help="split by a hash of the file name")
    parser.add_argument("--judge", default="mlir-opt-22")
    parser.add_argument("--show-missed", action="store_true")
    return parser.parse_args()


def main():
    arguments = parse_arguments()
    files = load_sections(arguments.corpus, arguments.half)
    planter = MistakePlanter(files, arguments.judge, random.Random(arguments.seed))
    planted, reported, seen_texts = Counter(), Counter(), set()
    for kind, mutate in MUTATIONS.items():
        for _ in range(arguments.count * MAX_ATTEMPTS_PER_MISTAKE):
            mistake = planter.plant_mistake(mutate)
            if mistake is None or mistake[-1] in seen_texts:
                continue
            path, original, changed, text = mistake
            seen_texts.add(text)
            planted[kind] += 1
            if is_reported(text):
                reported[kind] += 1
            elif arguments.show_missed:
                print(f"{kind}: {path}\n  - {original.strip()}\n  + {changed.strip()}")
            if planted[kind] == arguments.count:
                break
    rows = [(kind, planted[kind], reported[kind]) for kind in planted]
    rows.append(("All", planted.total(), reported.total()))
    print_table(
        ["Mistake", "Planted", "Reported"],
        ([kind, str(total), f"{count} ({count / total:.0%})"] for kind, total, count in rows),
    )
    print(f"{planter.false_report_count} of {planter.valid_change_count} valid changes reported")


if __name__ == "__main__":
    main()
