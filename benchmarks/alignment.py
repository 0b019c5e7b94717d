"""Compares the alignment of generated accesses with their enumerated and their real addresses."""

import argparse
import sys
from collections import Counter

from tests.support.alignment import compare_with_enumeration, compare_with_runner
from tests.support.programs.accesses import GeneratedAccess


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=3000, help="accesses to enumerate")
    parser.add_argument("--run-count", type=int, default=500, help="of those, accesses to run")
    parser.add_argument("--seed", type=int, default=1000, help="the seed of the first access")
    parser.add_argument("--show-misses", action="store_true", help="print each inexact alignment")
    options = parser.parse_args()
    accesses = [GeneratedAccess(options.seed + index) for index in range(options.count)]
    counts = Counter()
    for access in accesses:
        alignment, divisor = compare_with_enumeration(access)
        counts.update((f"alignments {alignment}", f"offset divisors {divisor}"))
        if options.show_misses and (alignment != "exact" or divisor == "false"):
            print(f"// {alignment}, {divisor}: {access.enumerate_divisors()}")
            print(access.format_load())
    for verdict, count in compare_with_runner(accesses[: options.run_count]).items():
        counts[f"real addresses {verdict}"] = count
    for name, count in sorted(counts.items()):
        print(f"{count:>7,}  {name}")
    return int(any(name.endswith(("false", "misaligned")) for name in counts))


if __name__ == "__main__":
    sys.exit(main())
