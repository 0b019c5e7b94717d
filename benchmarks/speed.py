"""The tables that compare mlir-lens with its peers, and those that time its commands.

Each `print_*` function takes the parsed command line of `python -m benchmarks`.
"""

from collections import defaultdict
from pathlib import Path
from statistics import median, quantiles

from benchmarks.programs import (
    EMPTY_SERVER,
    IREE_ANALYSIS,
    MLIR_LENS,
    PEER_SERVER,
    SERVER,
    measure_peak_megabytes,
    time_command,
)
from benchmarks.sessions import measure_editing_session, measure_last_hover, measure_startup
from benchmarks.tables import format_comparison, format_number, print_table
from benchmarks.workloads import write_workload

EXAMPLE = Path(__file__).parents[1] / "docs/examples/tiles.mlir"
CHECK = [*MLIR_LENS, "check"]
COMMANDS = {
    "check": CHECK,
    "facts": [*MLIR_LENS, "facts"],
    "facts as JSON": [*MLIR_LENS, "facts", "--format=json"],
    "fix --diff": [*MLIR_LENS, "fix", "--diff"],
}
STARTUP_REPEATS = 9


def print_server_tables(options):
    requests, diagnostics = [], []
    for label, path in _iterate_inputs(options):
        samples = _collect_samples(
            measure_editing_session, (SERVER, PEER_SERVER), options.repeats, path
        )
        ours, peer = map(_summarize_session, samples)
        cells = {measure: format_comparison(ours[measure], peer[measure]) for measure in ours}
        memory = format_comparison(ours["peak MB"], peer["peak MB"], ("less", "more"))
        requests.append([label, *map(cells.get, ("open", "edit", "edit95", "line")), memory])
        diagnostics.append([label, *map(cells.get, ("report", "complete", "save"))])
    print_table(["File", "open", "edit", "edit95", "line", "peak MB"], requests)
    print_table(["File", "report", "complete", "save"], diagnostics)


def print_lowered_table(options):
    path = write_workload(options.directory, "lowered", options.lowered_lines)
    ours, peer = _collect_samples(measure_last_hover, (SERVER, PEER_SERVER), options.repeats, path)
    cells = [format_comparison(median(ours[key]), median(peer["open"])) for key in ("open", "edit")]
    header = ["File", "first hover / peer's open", "hover after an edit / peer's open"]
    print_table(header, [[f"lowered, {options.lowered_lines:,}", *cells]])


def print_check_table(options):
    rows = (
        [label, format_comparison(*_time_commands([CHECK, IREE_ANALYSIS], path, options.repeats))]
        for label, path in _iterate_inputs(options)
    )
    print_table(["File", "check / iree-opt"], rows)


def print_dump_table(options):
    rows = (
        [
            path.name,
            path.stat().st_size / 1e6,
            *_time_commands(COMMANDS.values(), path, options.repeats),
            measure_peak_megabytes([*CHECK, path]),
        ]
        for path in options.dumps
    )
    print_table(["Dump", "size MB", *COMMANDS, "peak MB of check"], rows)


def print_command_table(options):
    commands = {name: command for name, command in COMMANDS.items() if command is not CHECK}
    rows = (
        [label, *_time_commands(commands.values(), path, options.repeats)]
        for label, path in [*_iterate_inputs(options), (EXAMPLE.name, EXAMPLE)]
    )
    print_table(["File", *commands], rows)


def print_scaling_table(options):
    """Print one run on ten times the largest size, with each measure's multiple of that size's."""
    line_count = max(options.lines)
    measures = ("open", "report", "edit", "peak MB", "check")

    def measure_workload(name, line_count):
        path = write_workload(options.directory, name, line_count)
        summary = _summarize_session(measure_editing_session(SERVER, path))
        return summary | {"check": time_command([*CHECK, path])}

    def build_row(name):
        small, large = measure_workload(name, line_count), measure_workload(name, line_count * 10)
        cells = (f"{format_number(large[k])} ({large[k] / small[k]:.1f}×)" for k in measures)
        return [name, *cells]

    print_table([f"{line_count * 10:,} lines", *measures], map(build_row, ("module", "function")))


def print_startup_table(_options):
    samples = _collect_samples(measure_startup, (SERVER, EMPTY_SERVER), STARTUP_REPEATS)
    cell = format_comparison(*(median(each["start"]) for each in samples))
    print_table(["Measure", "mlir-lens / an empty pygls server"], [["start", cell]])


def _iterate_inputs(options):
    """Yield the label and path of each generated workload and each model."""
    for line_count in options.lines:
        for name in options.workloads:
            yield f"{name}, {line_count:,}", write_workload(options.directory, name, line_count)
    for path in options.models:
        yield path.name, path


def _collect_samples(measure, servers, repeat_count, *arguments):
    """Run `measure` on each of `servers` in turn, and return each server's pooled samples."""
    pools = [defaultdict(list) for _ in servers]
    for _ in range(repeat_count):
        for server, pool in zip(servers, pools, strict=True):
            for name, samples in measure(server, *arguments).items():
                pool[name] += samples
    return pools


def _summarize_session(samples):
    medians = {measure: median(values) for measure, values in samples.items()}
    return medians | {"edit95": quantiles(samples["edit"], n=20, method="inclusive")[-1]}


def _time_commands(commands, path, repeat_count):
    """Run `commands` on `path` in turn, and return the median time of each."""
    runs = [[time_command([*command, path]) for command in commands] for _ in range(repeat_count)]
    return [median(times) for times in zip(*runs, strict=True)]
