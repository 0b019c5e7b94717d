"""Fourier-Motzkin elimination over the integers, on rows of coefficients.

A row represents `coefficients . x + offset >= 0`. Eliminating an unknown combines each of its lower
bounds with each of its upper bounds. Every new row is divided by the gcd of its coefficients, and
its offset is rounded down. That tightens `16a - 16k - 1 >= 0` to `a - k - 1 >= 0`, which proves
that a tile is full.

Rows beyond `MAX_NEW_ROWS` are dropped, which only loses precision.
"""

from collections.abc import Iterable
from math import gcd

Coefficients = tuple[int, ...]
Row = tuple[Coefficients, int]
Bounds = tuple[int | None, int | None]

MAX_NEW_ROWS = 100
"""The maximum number of rows that eliminating one unknown adds."""


class _ContradictionError(Exception):
    pass


def is_feasible(rows: Iterable[Row]) -> bool:
    """Return False only if no integers satisfy all `rows`."""
    try:
        _project_onto_column(rows, None)
    except _ContradictionError:
        return False
    return True


def compute_bounds(rows: Iterable[Row], goal: Coefficients) -> Bounds | None:
    """Return bounds on `goal . x` for a nonzero `goal`, or None if `rows` are infeasible."""
    # Change variables, so that the goal is the unknown in one column.
    size, column = min((abs(k), column) for column, k in enumerate(goal) if k)
    sign = goal[column] // size
    changed = []
    for coefficients, offset in rows:
        if coefficients[column]:
            # Tighten first: the change of variables may hide the common divisor.
            if (common := gcd(*coefficients)) > 1:
                coefficients, offset = tuple([k // common for k in coefficients]), offset // common
            weight = coefficients[column] * sign
            new = [k * size - weight * g for k, g in zip(coefficients, goal, strict=True)]
            new[column] = weight
            coefficients, offset = tuple(new), offset * size
        changed.append((coefficients, offset))
    try:
        remaining_rows = _project_onto_column(changed, column)
    except _ContradictionError:
        return None
    low = high = None
    for coefficients, offset in remaining_rows.items():
        if coefficients[column] > 0:
            low = -offset
        else:
            high = offset
    return None if low is not None and high is not None and low > high else (low, high)


def _project_onto_column(rows: Iterable[Row], kept: int | None) -> dict[Coefficients, int]:
    """Eliminate every unknown of `rows` except the one in column `kept`."""
    system: dict[Coefficients, int] = {}
    for coefficients, offset in rows:
        _insert_row(system, coefficients, offset)
    while (column := _choose_column(system, kept)) is not None:
        lowers = [row for row in system.items() if row[0][column] > 0]
        uppers = [row for row in system.items() if row[0][column] < 0]
        for coefficients, _ in lowers + uppers:
            del system[coefficients]
        if len(lowers) * len(uppers) > MAX_NEW_ROWS:
            lowers = _select_sparsest_rows(
                lowers, max(MAX_NEW_ROWS // len(uppers), int(MAX_NEW_ROWS**0.5))
            )
            uppers = _select_sparsest_rows(uppers, MAX_NEW_ROWS // len(lowers))
        for lower, lower_offset in lowers:
            for upper, upper_offset in uppers:
                a, b = -upper[column], lower[column]
                combined = tuple([a * x + b * y for x, y in zip(lower, upper, strict=True)])
                _insert_row(system, combined, a * lower_offset + b * upper_offset)
    return system


def _insert_row(system: dict[Coefficients, int], coefficients: Coefficients, offset: int) -> None:
    common = gcd(*coefficients)
    if common == 0:
        if offset < 0:
            raise _ContradictionError
        return
    if common > 1:
        coefficients, offset = tuple([k // common for k in coefficients]), offset // common
    if offset < system.setdefault(coefficients, offset):
        system[coefficients] = offset


def _choose_column(system: dict[Coefficients, int], kept: int | None) -> int | None:
    """Return the next column to eliminate, preferring exact eliminations, then few new rows."""
    best = None
    for column, entries in enumerate(zip(*system, strict=True)):
        if column == kept or not any(entries):
            continue
        lowers = sum([k > 0 for k in entries])
        uppers = len(entries) - lowers - entries.count(0)
        if not lowers or not uppers:
            return column
        rank = max(entries) > 1 and min(entries) < -1, lowers * uppers - lowers - uppers, column
        if best is None or rank < best:
            best = rank
    return None if best is None else best[2]


def _select_sparsest_rows(rows: list[Row], count: int) -> list[Row]:
    return sorted(rows, key=lambda row: -row[0].count(0))[:count]
