"""Compares the alignment of generated accesses with their enumerated and their real addresses."""

from collections import Counter

from mlir_lens.analysis.ide.accesses.records import DEFAULT_WARP_COUNT
from mlir_lens.analysis.ide.accesses.registry import find_accesses
from mlir_lens.analysis.session.analysis import Analysis
from mlir_lens.parser import Document

from .runner import get_output, run_main
from .tools import require_program

ARGUMENTS = ((1, 2), (3, 1))


def describe_accesses(text):
    return [record for _, record in find_accesses(Analysis(Document(text)), DEFAULT_WARP_COUNT)]


def compare_with_enumeration(access):
    """Return "exact", "weaker" or "false" for the alignment and for the offset divisor."""
    (record,) = describe_accesses(access.format_load())
    alignment, divisor = access.enumerate_divisors()
    return (
        _compare_divisors(record.proved.alignment, alignment),
        _compare_divisors(record.assumed.offset_divisor, divisor),
    )


def _compare_divisors(claimed, actual):
    if claimed == actual:
        return "exact"
    return "weaker" if claimed and actual % claimed == 0 else "false"


def compare_with_runner(accesses):
    """Count the addresses that `mlir-runner-22` prints, by how they compare with the claims."""
    calls = [
        f"func.call {access.name}(%c{first}, %c{second}) : (index, index) -> ()"
        for access in accesses
        for first, second in ARGUMENTS
    ]
    constants = [f"%c{value} = arith.constant {value} : index" for value in (1, 2, 3)]
    text = "".join(access.format_address_printer() for access in accesses)
    text += "\n".join(("func.func @main() {", *constants, *calls, "return", "}"))
    expanded = get_output([require_program("mlir-opt-22"), "--expand-strided-metadata"], text)
    addresses, counts = iter(run_main(expanded)), Counter()
    for access in accesses:
        (record,) = describe_accesses(access.format_load())
        for arguments in ARGUMENTS:
            printed = [(run, next(addresses)) for run in access.enumerate_runs(arguments)]
            allocations = {address - access.compute_distance(run) for run, address in printed}
            assert len(allocations) == 1, f"the model of {access.name} is wrong"
            counts.update(
                "misaligned" if address % record.proved.alignment else "aligned"
                for _, address in printed
            )
    return counts
