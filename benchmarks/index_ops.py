"""Counts the index ops and divisions that `fix` leaves, against MLIR's own passes.

    python -m benchmarks.index_ops [--count 300] [DUMP...]

The passes are `canonicalize`, `cse` and `affine-simplify-min-max`, run twice. An index op is an op
of `arith`, `affine` or `index` with an `index` result, other than a constant or an op with regions.
A division is a `floordiv`, `ceildiv` or `mod` in a map that an op applies, an integer division or
remainder, or one step of a delinearization. "Live" omits unused pure ops, which `fix` leaves
alone by design. Sections that the peer rejects are left out.
"""

import argparse
import subprocess
from collections import Counter
from pathlib import Path

from mlir_lens.analysis.algebra.cost import compute_cost
from mlir_lens.analysis.rewrites.fix_all import fix_all
from mlir_lens.parser import Document, Section, resolve_value
from mlir_lens.parser.ops import Trait, get_affine_structure, get_definition, get_dialect, parse_op
from tests.support.programs.index_code import generate_index_code

from .corpus_fixes import split_sections

SEPARATOR = "// -----\n"
# The last pass runs on functions, which IREE nests up to four levels deep.
MIN_MAX = ",".join(f"{'any(' * depth}affine-simplify-min-max{')' * depth}" for depth in range(1, 5))
PIPELINE = f"builtin.module({f'canonicalize,cse,{MIN_MAX},' * 2}canonicalize,cse)"


def walk_live_ops(section):
    """Yield the ops of `section`, except the pure ones that no other yielded op uses."""
    used = set()
    for op in reversed(list(section.walk_ops())):
        if op in used or Trait.PURE not in parse_op(op).traits:
            used.update(value[0] for n in op.template.uses if (value := resolve_value(op, n)))
            yield op


def count_index_code(text, walk_ops=Section.walk_ops):
    counts = Counter(ops=0, divisions=0)
    for op in (op for section in Document(text).sections for op in walk_ops(section)):
        parsed = parse_op(op)
        if get_dialect(parsed.name) not in ("affine", "arith", "index"):
            continue
        is_computation = not op.regions and Trait.CONSTANT not in parsed.traits
        counts["ops"] += is_computation and "index" in parsed.result_types
        counts["divisions"] += any(word in (parsed.operation or "") for word in ("div", "rem"))
        if parsed.get_operands("linear_index"):
            counts["divisions"] += len(parsed.result_types) - 1
        for attribute in get_definition(parsed.name).affine_attributes:
            structure = get_affine_structure(op, attribute.name)
            expressions = structure.expressions if structure else ()
            counts["divisions"] += sum(compute_cost(each).divisions for each in expressions)
    return counts


def run_passes(tool, sections):
    """Return the output of `tool` for each of `sections`. It is blank for one that is rejected."""
    command = [
        tool,
        "--split-input-file",
        f"--pass-pipeline={PIPELINE}",
        "--mlir-disable-threading",
    ]
    run = subprocess.run(command, input=SEPARATOR.join(sections), capture_output=True, text=True)
    outputs = run.stdout.split(SEPARATOR)
    if len(outputs) != len(sections):
        raise RuntimeError(f"{tool} printed {len(outputs)} sections: {run.stderr[-500:]}")
    return outputs


def measure_sections(tool, sections):
    """Return the accepted section count, and each count as written, after the passes and `fix`."""
    pairs = zip(sections, run_passes(tool, sections), strict=True)
    written, optimized = zip(*(pair for pair in pairs if pair[1].strip()), strict=True)
    texts = SEPARATOR.join(written), SEPARATOR.join(optimized)
    texts += (fix_all(texts[0]).text,)
    rows = {}
    for prefix, walk_ops in (("", Section.walk_ops), ("live ", walk_live_ops)):
        counts = [count_index_code(text, walk_ops) for text in texts]
        rows |= {prefix + key: [each[key] for each in counts] for key in ("ops", "divisions")}
    return len(written), rows


def read_dump(path):
    """Return the distinct sections of the dump `path` that have index code, without banners."""
    bodies = (each.partition("\n")[2] + "\n" for each in split_sections(path.read_text()))
    return [body for body in dict.fromkeys(bodies) if count_index_code(body)["ops"]]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dumps", type=Path, nargs="*")
    parser.add_argument("--count", type=int, default=300)
    options = parser.parse_args()
    generated = [generate_index_code(seed).text for seed in range(options.count)]
    inputs = [("Generated", "mlir-opt-22", generated)] if generated else []
    inputs += [(path.name, "iree-opt", read_dump(path)) for path in options.dumps]
    print("| Input | Sections | Count | As written | The passes leave | `fix` leaves |")
    print("|---|--:|---|--:|--:|--:|")
    for name, tool, sections in inputs:
        section_count, rows = measure_sections(tool, sections)
        for key, counts in rows.items():
            figures = " | ".join(f"{count:,}" for count in counts)
            print(f"| {name} | {section_count} | {key} | {figures} |", flush=True)


if __name__ == "__main__":
    main()
