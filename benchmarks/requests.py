"""The tables that time each request of the server, its worst cases and its memory growth.

Each `print_*` function takes the parsed command line of `python -m benchmarks`.
"""

import re
import statistics
import time
from collections import defaultdict

from benchmarks.lsp_client import LanguageClient, OpenDocument, encode_position, encode_range
from benchmarks.programs import SERVER, count_diagnostics
from benchmarks.tables import print_table
from benchmarks.timing import Stopwatch, time_call
from benchmarks.workloads import generate_chain, write_workload

KEYSTROKE_PAIRS = 9
SCREEN_LINES = 60
SIZE_CONSTANT = r"%size\d+ = arith.constant "


def print_request_table(options):
    paths = _write_chains(options) | {path.name: path for path in options.dumps}
    _print_times("Request", _time_requests, paths)


def print_worst_case_table(options):
    _print_times("Worst case", _time_worst_cases, _write_chains(options))


def print_memory_table(_options):
    rows = [
        ["10,000 edits", *_sample_memory(_generate_edits, 10_000)],
        ["1,000 files opened and closed", *_sample_memory(_generate_opens, 1000)],
    ]
    print_table(["Memory (MB)", "20%", "40%", "60%", "80%", "100%"], rows)


def _write_chains(options):
    return {
        f"{line_count:,} lines": write_workload(options.directory, "chain", line_count)
        for line_count in options.lines
    }


def _print_times(title, measure, paths):
    """Print a column for each of `paths`, with a row for each time that `measure` yields."""
    rows = defaultdict(list)
    for path in paths.values():
        text, diagnostic_count = path.read_text(encoding="utf-8"), count_diagnostics(path)
        with LanguageClient(SERVER) as client:
            for name, milliseconds in measure(client, text, diagnostic_count):
                rows[name].append(milliseconds)
    print_table([title, *paths], ([name, *times] for name, times in rows.items()))


def _get_position(text, offset):
    return text.count("\n", 0, offset), offset - text.rfind("\n", 0, offset) - 1


def _find_match_end(text, pattern):
    """Return the position after the first match in the second half of `text`, or else anywhere."""
    search = re.compile(pattern, re.MULTILINE).search
    return _get_position(text, (search(text, len(text) // 2) or search(text)).end())


def _get_full_range(document):
    return encode_range((0, 0), (len(document.lines) - 1, len(document.lines[-1])))


def _time_requests(client, text, diagnostic_count):
    """Yield the time of each request, sent once after all diagnostics have arrived."""
    stopwatch = Stopwatch()
    document = OpenDocument(client, text)
    document.wait_for_diagnostics(diagnostic_count)
    yield "open until all diagnostics", stopwatch.milliseconds
    line, column = _find_match_end(text, r"^ *%(?=\w+ = (affine|arith)\.)")
    result = encode_position((line, column))
    shared_use = encode_position(_find_match_end(text, r"[ \[]%(?=c0\b[,\] ](?!=))"))
    op_name = encode_position(_find_match_end(text, r"= arith\."))
    screen = encode_range((line, 0), (line + SCREEN_LINES, 0))
    cursor = {"start": result, "end": result}
    requests = {
        "hover": ("hover", {"position": result}),
        "hints, one screen": ("inlayHint", {"range": screen}),
        "hints, whole file": ("inlayHint", {"range": _get_full_range(document)}),
        "code actions": ("codeAction", {"range": cursor, "context": {"diagnostics": []}}),
        "definition": ("definition", {"position": shared_use}),
        "references": (
            "references",
            {"position": shared_use, "context": {"includeDeclaration": True}},
        ),
        "highlight": ("documentHighlight", {"position": shared_use}),
        "rename": ("rename", {"position": shared_use, "newName": "renamed"}),
        "outline": ("documentSymbol", {}),
        "folding": ("foldingRange", {}),
        "selection": ("selectionRange", {"positions": [result]}),
        "tokens, one screen": ("semanticTokens/range", {"range": screen}),
        "tokens, whole file": ("semanticTokens/full", {}),
        "complete a value": ("completion", {"position": shared_use}),
        "complete an op": ("completion", {"position": op_name}),
        "fix all": (
            "codeAction",
            {"range": cursor, "context": {"diagnostics": [], "only": ["source.fixAll"]}},
        ),
    }
    for name, (feature, params) in requests.items():
        yield name, time_call(document.request_feature, feature, **params)
    yield "workspace symbols", time_call(client.call_method, "workspace/symbol", {"query": "e"})


def _time_worst_cases(client, text, diagnostic_count):
    """Yield the times of edits that invalidate much of a `chain` workload."""
    document = OpenDocument(client, text)
    chain_end = _get_position(text, text.rindex("%sum") + 1)
    client.wait_for_pending_messages()
    yield "hover at the end of a chain", time_call(document.request_hover, chain_end)
    document.wait_for_diagnostics(diagnostic_count)
    size, tile = _find_match_end(text, SIZE_CONSTANT), _find_match_end(text, "%ti")
    yield "keystroke in a constant", _time_keystroke(document, size, "7", tile)
    yield "the same, with Neovim's requests", _time_keystroke(document, size, "7", tile, True)
    for name, pattern, character in [
        ("in a constant that every loop uses", "%c16 = arith.constant 16", "0"),
        ("in an alias that every loop uses", "s0 - d0, 16", "0"),
        ("of an opening brace", r"%twice = .*", "{"),
        ("of an opening quote", r"%twice = ", '"'),
    ]:
        document.wait_for_diagnostics()
        position = _find_match_end(text, pattern)
        yield f"keystroke {name}", _time_keystroke(document, position, character, tile)
    document.wait_for_diagnostics()
    yield "slowest hover during whole-file work", _time_slowest_hover(document, tile)


def _send_whole_file_requests(document):
    """Send what Neovim sends after each change, and return the request ids."""
    return [
        document.send_request("inlayHint", range=_get_full_range(document)),
        document.send_request("semanticTokens/full"),
    ]


def _time_keystroke(document, position, character, hover_position, emulates_neovim=False):
    """Return the median time from typing or deleting `character` until a hover is answered."""
    next_position = position[0], position[1] + 1
    times = []
    for end, text in [(position, character), (next_position, "")] * KEYSTROKE_PAIRS:
        stopwatch = Stopwatch()
        document.replace_range(position, end, text)
        if emulates_neovim:
            _send_whole_file_requests(document)
        document.request_hover(hover_position)
        times.append(stopwatch.milliseconds)
    return statistics.median(times)


def _time_slowest_hover(document, position):
    """Return the slowest hover before the first whole-file response.

    The hover that follows that response is excluded, as it includes the client's decoding of it.
    """
    client = document.client
    document.replace_range((0, 0), (0, 0), " ")
    client.wait_for_pending_messages()
    request_ids, times = _send_whole_file_requests(document), []
    while client.responses.keys().isdisjoint(request_ids):
        times.append(time_call(document.request_hover, position))
        time.sleep(0.002)
    for request_id in request_ids:
        client.wait_for_result(request_id)
    return max(times[:-1], default="no sample")


def _sample_memory(generate_steps, step_count):
    """Yield the server's resident megabytes after each fifth of `step_count` steps."""
    with LanguageClient(SERVER) as client:
        for step in generate_steps(client, range(1, step_count + 1)):
            if step % (step_count // 5) == 0:
                client.wait_for_pending_messages()
                yield client.get_memory_megabytes("VmRSS")


def _generate_edits(client, steps):
    """Set one constant to each of `steps`, and yield the step after a hover."""
    text = generate_chain(2000)
    document = OpenDocument(client, text)
    document.wait_for_diagnostics()
    start, tile = _find_match_end(text, SIZE_CONSTANT), _find_match_end(text, "%ti")
    for step in steps:
        document.replace_range(start, (start[0], len(document.lines[start[0]])), f"{step} : index")
        document.request_hover(tile)
        yield step


def _generate_opens(client, steps):
    """Open and close a different file for each of `steps`, and yield the step."""
    for step in steps:
        document = OpenDocument(client, generate_chain(300, seed=step))
        document.wait_for_diagnostics()
        document.request_feature("semanticTokens/full")
        document.send_notification("didClose")
        yield step
