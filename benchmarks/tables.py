"""Formats measurements as Markdown tables."""


def format_number(value):
    return f"{value:,.1f}" if value < 9.95 else f"{value:,.0f}"


def format_comparison(ours, peer, adjectives=("faster", "slower")):
    """Return both values and their ratio, which is never below 1: an adjective gives its direction.

    `adjectives` describe `ours` when it is less than `peer`, and when it is greater.
    """
    ratio = format_number(max(ours, peer) / min(ours, peer))
    verdict = "level" if ratio == "1.0" else f"{ratio}× {adjectives[ours > peer]}"
    return f"{format_number(ours)} / {format_number(peer)}: **{verdict}**"


def print_table(header, rows):
    """Print each of `rows` as soon as it is produced. A cell is a string or a number."""
    print(f"| {' | '.join(header)} |\n|---{'|--:' * (len(header) - 1)}|", flush=True)
    for row in rows:
        cells = (cell if isinstance(cell, str) else format_number(cell) for cell in row)
        print(f"| {' | '.join(cells)} |", flush=True)
    print()
