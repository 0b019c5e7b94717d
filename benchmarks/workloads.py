"""Seeded generators of tiled loops, in upstream dialects only.

python -m benchmarks.workloads WORKLOAD LINES [SEED]
"""

import argparse
import itertools
import random
import re
import subprocess

from benchmarks.programs import LOWER_TO_CF

MAPS = [
    *(f"(d0)[s0] -> (-d0 + s0, {tile})" for tile in (8, 16, 32, 64)),
    *(f"(d0) -> (-d0 + {size}, 16)" for size in (100, 128, 250, 512)),
    "(d0, d1) -> (d0 + d1)",
    "(d0, d1) -> (((d0 * 72 + d1) mod 144) mod 9)",
    "(d0, d1) -> ((d0 * 4 + d1) floordiv 4)",
]
LINES_PER_NEST = 23
LINES_PER_KERNEL = 104
NESTS_PER_KERNEL = 4
_BEFORE_ATTRIBUTES = re.compile(r"= (?:(?:arith\.add|arith\.mul|tensor\.).*?(?= : )|affine\..*)")


def generate_module(line_count, seed=0):
    """Return a module of many small functions."""
    rng, kernel_count = random.Random(seed), max(1, line_count // LINES_PER_KERNEL)
    return _wrap_in_module(
        _generate_function(rng, f"kernel{n}", NESTS_PER_KERNEL) for n in range(kernel_count)
    )


def generate_long_function(line_count, seed=0):
    """Return a module of one function that chains all loop nests, as an exported model does."""
    nest_count = max(1, line_count // LINES_PER_NEST)
    return _wrap_in_module([_generate_function(random.Random(seed), "model", nest_count)])


def generate_distinct_lines(line_count, seed=0):
    """Return the long function with an `id` attribute that gives most ops a unique template."""
    ids, text = itertools.count(), generate_long_function(line_count, seed)
    return _BEFORE_ATTRIBUTES.sub(lambda op: f"{op[0]} {{id = {next(ids)}}}", text)


def generate_lowered_function(line_count, seed=0):
    """Return the long function of `line_count` lines, lowered to `arith` and `cf` by `mlir-opt`."""
    text = generate_long_function(line_count, seed)
    return subprocess.check_output(LOWER_TO_CF, input=text, encoding="utf-8")


def generate_chain(line_count, seed=0):
    """Return one function whose loops all use `%c16` and `#tile`, and extend a chain of `%sum`s."""
    rng, nest_count = random.Random(seed), line_count // 10
    body = "".join(
        f"""\
  %size{n} = arith.constant {rng.randrange(1, 9999) * 8} : index
  %sum{n + 1} = arith.addi %sum{n}, %size{n} : index
  scf.for %i = %c0 to %size{n} step %c16 {{
    %tile = affine.min #tile(%i)[%size{n}]
    %row = affine.apply affine_map<(d0) -> (d0 * {rng.choice((2, 4, 8))} + 32)>(%i)
    %view = memref.subview %data[%row] [%tile] [1] : memref<?xf32> to memref<?xf32, #layout>
    %first = memref.load %view[%c0] : memref<?xf32, #layout>
    %twice = arith.addf %first, %first : f32
    memref.store %twice, %data[%sum{n + 1}] : memref<?xf32>
  }}
"""
        for n in range(nest_count)
    )
    return f"""\
#tile = affine_map<(d0)[s0] -> (s0 - d0, 16)>
#layout = strided<[1], offset: ?>
func.func @kernel(%data: memref<?xf32>) -> index {{
  %c0 = arith.constant 0 : index
  %c16 = arith.constant 16 : index
  %sum0 = arith.constant 8 : index
{body}  return %sum{nest_count} : index
}}
"""


def _wrap_in_module(functions):
    aliases = "".join(f"#map{n} = affine_map<{body}>\n" for n, body in enumerate(MAPS))
    identity = "#id = affine_map<(d0, d1) -> (d0, d1)>\n"
    return f"{aliases}{identity}module {{\n{''.join(functions)}}}\n"


def _generate_function(rng, name, nest_count):
    header = f"  func.func @{name}(%input: tensor<?x?xf32>, %count: index, %scale: f32) -> f32 {{\n"
    constants = "".join(
        f"    %c{value} = arith.constant {value} : index\n"
        for value in (0, 8, 16, 32, 64, 100, 128, 250, 512)
    )
    body = "".join(
        _generate_loop_nest(rng, n, f"%scale{n - 1 if n else ''}") for n in range(nest_count)
    )
    return f"{header}{constants}{body}    return %scale{nest_count - 1} : f32\n  }}\n"


def _generate_loop_nest(rng, n, scale):
    """Return loop nest number `n`, which multiplies by the value named `scale`."""
    outer, inner = rng.randrange(4), rng.randrange(4)
    size = (100, 128, 250, 512)[inner]
    whole, tile = f"tensor<?x{size}xf32>", "tensor<?x?xf32>"
    return f"""\
    %rows{n} = arith.muli %count, %c{rng.choice((8, 16, 32, 64))} overflow<nsw> : index
    %base{n} = arith.constant {rng.randrange(1, 4096) * 4} : index
    %init{n} = tensor.empty(%rows{n}) : {whole}
    %loop{n} = scf.for %i = %c0 to %rows{n} step %c{8 << outer} iter_args(%a = %init{n}) -> ({whole}) {{
      %0 = affine.min #map{outer}(%i)[%rows{n}]
      %1 = scf.for %j = %c0 to %c{size} step %c16 iter_args(%b = %a) -> ({whole}) {{
        %2 = affine.min #map{4 + inner}(%j)
        %3 = affine.apply #map{rng.randrange(8, 11)}(%i, %j)
        %4 = arith.addi %3, %base{n} : index
        %in = tensor.extract_slice %input[%4, %j] [%0, %2] [1, 1] : {tile} to {tile}
        %out = tensor.extract_slice %b[%i, %j] [%0, %2] [1, 1] : {whole} to {tile}
        %5 = linalg.generic {{indexing_maps = [#id, #id], iterator_types = ["parallel", "parallel"]}} ins(%in : {tile}) outs(%out : {tile}) {{
        ^bb0(%x: f32, %y: f32):
          %7 = arith.mulf %x, {scale} : f32
          %8 = arith.addf %7, %y : f32
          linalg.yield %8 : f32
        }} -> {tile}
        %6 = tensor.insert_slice %5 into %b[%i, %j] [%0, %2] [1, 1] : {tile} into {whole}
        scf.yield %6 : {whole}
      }}
      scf.yield %1 : {whole}
    }}
    %scale{n} = tensor.extract %loop{n}[%c0, %c0] : {whole}
"""  # noqa: E501


GENERATORS = {
    "module": generate_module,
    "function": generate_long_function,
    "distinct": generate_distinct_lines,
    "lowered": generate_lowered_function,
    "chain": generate_chain,
}


def write_workload(directory, name, line_count):
    """Write the workload `name` of about `line_count` lines into `directory`. Return its path."""
    path = directory / f"{name}-{line_count}.mlir"
    if not path.exists():
        path.write_text(GENERATORS[name](line_count), encoding="utf-8")
    return path


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("workload", choices=GENERATORS)
    parser.add_argument("lines", type=int)
    parser.add_argument("seed", type=int, nargs="?", default=0)
    options = parser.parse_args()
    print(GENERATORS[options.workload](options.lines, options.seed), end="")


if __name__ == "__main__":
    main()
