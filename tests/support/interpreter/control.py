"""Loops, conditions and branches."""

import re

from .operations import evaluate_map_results, evaluate_subscripts
from .reader import split_at_commas
from .scalars import require_defined, to_signed, to_unsigned


def select_successor(machine, statement):
    """Return the target label and the arguments of a `br`, `cond_br` or `switch`."""
    edges = re.findall(r"(?:(-?\d+): )?(\^\w+)(\([^)]*\))?", statement.text)
    taken = edges[0]
    if statement.op.endswith("cond_br"):
        taken = edges[0 if machine.read_values(statement.names[:1])[0] else 1]
    elif statement.op.endswith("switch"):
        (flag,), width = (
            machine.read_values(statement.names[:1]),
            machine.parse_widths(statement.text)[0],
        )
        taken = next((edge for edge in edges[1:] if to_signed(int(edge[0]), width) == flag), taken)
    return taken[1], machine.read_values(statement.get_names_in(taken[2]))


def run_scf_if(machine, statement):
    return _run_branch(machine, statement, machine.read_values(statement.names)[0])


def run_affine_if(machine, statement):
    return _run_branch(
        machine, statement, all(evaluate_map_results(machine, statement, statement.text))
    )


def run_index_switch(machine, statement):
    case = f"case {machine.read_values(statement.names)[0]}"
    taken = statement.keywords.index(case if case in statement.keywords else "default")
    return machine.execute_region(statement.regions[taken])


def run_scf_while(machine, statement):
    names = statement.names
    values = machine.read_values(names[1::2])
    while True:
        machine.bind_values(names[::2], values)
        condition, *values = machine.execute_region(statement.regions[0])
        if not condition:
            return values
        values = machine.execute_region(statement.regions[1], values)


def run_scf_for(machine, statement):
    width = (machine.parse_widths(statement.search_text(r" : (\w+)$")) or [machine.index_width])[0]
    interpret = to_unsigned if statement.text.startswith("unsigned") else to_signed
    lower, upper, step = machine.read_values(statement.names[1:4])
    require_defined(step > 0)
    values = _iterate_induction_values(
        interpret(lower, width), interpret(upper, width), step, width, interpret
    )
    return _run_loop(machine, statement, values)


def run_affine_for(machine, statement):
    pattern = r"= (.*) to (.*?)(?: step (\d+))?(?: iter_args.*)?$"
    lower, upper, step = re.search(pattern, statement.text).groups()

    def evaluate_bound(bound):
        return (evaluate_map_results if "affine_map" in bound else evaluate_subscripts)(
            machine, statement, bound
        )

    lower, upper = max(evaluate_bound(lower)), min(evaluate_bound(upper))
    return _run_loop(
        machine,
        statement,
        _iterate_induction_values(lower, upper, int(step or 1), machine.index_width),
    )


def run_parallel_loop(machine, statement):
    """Run an `scf.forall`, `scf.parallel` or `affine.parallel` sequentially."""
    variables, *lists = re.findall(r"\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)", statement.text)
    count = len(split_at_commas(variables[1:-1]))
    lists = [evaluate_subscripts(machine, statement, text[1:-1]) for text in lists]
    if " in " in statement.text:
        lists.insert(0, [0] * count)
    ranges = list(zip(*[*lists, [1] * count][:3], strict=True))
    require_defined(all(step > 0 for _, _, step in ranges))

    def run_nested_loops(point):
        if len(point) == count:
            machine.bind_values(statement.names[:count], point)
            machine.execute_region(statement.regions[0])
            return
        for value in _iterate_induction_values(*ranges[len(point)], machine.index_width):
            machine.consume_step()
            run_nested_loops([*point, value])

    run_nested_loops([])
    return []


def _run_branch(machine, statement, condition):
    regions = [*statement.regions, []]
    return machine.execute_region(regions[0 if condition else 1])


def _iterate_induction_values(value, upper, step, width, interpret=to_signed):
    require_defined(step > 0)
    while value < upper:
        yield to_signed(value, width)
        value += step
        require_defined(value == interpret(value, width))


def _run_loop(machine, statement, values):
    names = statement.get_names_in(statement.search_text(r"iter_args\((.*?)\)"))
    carried = machine.read_values(names[1::2])
    for value in values:
        machine.bind_values([statement.names[0], *names[::2]], [value, *carried])
        carried = machine.execute_region(statement.regions[0])
    return carried


HANDLERS = {
    "scf.if": run_scf_if,
    "affine.if": run_affine_if,
    "scf.index_switch": run_index_switch,
    "scf.execute_region": lambda machine, statement: machine.execute_region(statement.regions[0]),
    "scf.while": run_scf_while,
    "scf.for": run_scf_for,
    "affine.for": run_affine_for,
    "scf.forall": run_parallel_loop,
    "scf.parallel": run_parallel_loop,
    "affine.parallel": run_parallel_loop,
}
