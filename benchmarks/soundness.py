"""Runs random programs until a million values have been checked against their facts."""

import argparse
import sys
from collections import Counter
from itertools import count

from tests.support.programs import generate_program
from tests.support.soundness import SoundnessCheck


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--values", type=int, default=1_000_000, help="values to check at definitions"
    )
    parser.add_argument("--seed", type=int, default=1000, help="the seed of the first program")
    options = parser.parse_args()
    counts = Counter()
    for seed in count(options.seed):
        index_width = 32 if seed % 5 == 0 else 64
        trial = SoundnessCheck(*generate_program(seed, index_width=index_width), index_width)
        contradictions = list(trial.find_contradictions())
        if contradictions:
            print(f"seed {seed}, {index_width}-bit index: {contradictions[0]}", flush=True)
        counts.update(trial.counts, programs=1, runs=len(trial.runs))
        counts.update(contradictions=len(contradictions))
        if counts["definitions"] >= options.values:
            break
    for name, total in counts.items():
        print(f"{total:>10,}  {name}")
    return 1 if counts["contradictions"] else 0


if __name__ == "__main__":
    sys.exit(main())
