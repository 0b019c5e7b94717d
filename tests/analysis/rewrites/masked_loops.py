"""Random tiled loops with one masked op each, and the enumerated truth about their masks."""

import random
import re
from string import Template
from typing import NamedTuple

from tests.support.runner import get_output, run_main
from tests.support.tools import require_program

ARGUMENTS = range(50)
"""The values of `%argument` over which the truth is enumerated."""

# Each defines `%n`, and has its value given `%argument` and the factor `$k`.
EXTENTS = {
    "static": ("%n = affine.apply affine_map<() -> ($k * 3)>()", lambda a, k: k * 3),
    "dynamic": ("%n = arith.maxsi %argument, %c0 : index", lambda a, k: a),
    "rounded down": (
        "%n = affine.apply affine_map<()[s0] -> (s0 floordiv $k * $k)>()[%argument]",
        lambda a, k: a // k * k,
    ),
    "rounded up": (
        "%n = affine.apply affine_map<()[s0] -> (s0 ceildiv $k * $k)>()[%argument]",
        lambda a, k: -(-a // k) * k,
    ),
    "product": (
        "%k = arith.constant $k : index\n%n = arith.muli %argument, %k overflow<nsw> : index",
        lambda a, k: a * k,
    ),
    "offset": (
        "%n = affine.apply affine_map<()[s0] -> (s0 * $k + 1)>()[%argument]",
        lambda a, k: a * k + 1,
    ),
}


def _get_tiles(n, size):
    return [(i, n) for i in range(0, n, size)]


def _get_full_tiles(n, size):
    return [(i, n) for i in range(0, n - size + 1, size)]


# Each defines the tile offset `%i` and the limit `$end`, and has their values.
LOOPS = {
    "scf.for": ("scf.for %i = %c0 to %n step %step {", _get_tiles),
    "affine.for": ("affine.for %i = 0 to %n step $size {", _get_tiles),
    "scf.forall": ("scf.forall (%i) = (0) to (%n) step ($size) {", _get_tiles),
    "normalized": (
        """%count = affine.apply affine_map<()[s0] -> (s0 ceildiv $size)>()[%n]
        scf.for %t = %c0 to %count step %c1 {
        %i = affine.apply affine_map<(d0) -> (d0 * $size)>(%t)""",
        _get_tiles,
    ),
    "peeled": (
        """%main = affine.apply affine_map<()[s0] -> (s0 - s0 mod $size)>()[%n]
        scf.for %i = %c0 to %main step %step {""",
        _get_full_tiles,
    ),
    "guarded": (
        """scf.for %i = %c0 to %n step %step {
        %rest = affine.apply affine_map<(d0)[s0] -> (s0 - d0)>(%i)[%n]
        %fits = arith.cmpi sge, %rest, %step : index
        scf.if %fits {""",
        _get_full_tiles,
    ),
    "two-level": (
        """%c48 = arith.constant 48 : index
        scf.for %outer = %c0 to %n step %c48 {
        %end = affine.min affine_map<(d0)[s0] -> (s0 - d0, 48)>(%outer)[%n]
        scf.for %i = %c0 to %end step %step {""",
        lambda n, size: [
            tile for outer in range(0, n, 48) for tile in _get_tiles(min(n - outer, 48), size)
        ],
    ),
}

# Each defines `%left`, which is at least `$size` exactly if the tile is full.
BOUNDS = (
    "%left = arith.subi $end, %i : index",
    "%left = affine.min affine_map<(d0, d1) -> (d1 - d0, $size)>(%i, $end)",
    "%d = arith.subi $end, %i : index\n%left = arith.minsi %d, %step : index",
)

# Each defines `%mask`.
MASKS = {
    "create_mask": "%mask = vector.create_mask %left : $mask",
    "step": """%lefts = vector.broadcast %left : index to $indices
        %mask = arith.cmpi slt, %lanes, %lefts : $indices""",
    "offset step": """%firsts = vector.broadcast %i : index to $indices
        %ends = vector.broadcast $end : index to $indices
        %positions = arith.addi %firsts, %lanes overflow<nsw> : $indices
        %mask = arith.cmpi slt, %positions, %ends : $indices""",
    "dense": """%limit = arith.constant 2147483647 : index
        %clamped = arith.minsi %left, %limit : index
        %narrow = arith.index_cast %clamped : index to i32
        %lefts = vector.broadcast %narrow : i32 to $vector
        %dense = arith.constant dense<$lanes> : $vector
        %mask = arith.cmpi sgt, %lefts, %dense : $vector""",
    "extract": """%rows = vector.create_mask %c1, %left : vector<2x${size}xi1>
        %mask = vector.extract %rows[0] : $mask from vector<2x${size}xi1>""",
    "slice": """%wide = vector.create_mask %left : vector<32xi1>
        %mask = vector.extract_strided_slice %wide {offsets = [0], sizes = [$size], strides = [1]}
          : vector<32xi1> to $mask""",
    "conjunction": """%full = vector.constant_mask [$size] : $mask
        %tail = vector.create_mask %left : $mask
        %mask = arith.andi %full, %tail : $mask""",
}

_PRINT = "\n%sum = vector.reduction <add>, %v : $vector into i32\nvector.print %sum : i32"
USERS = {
    "transfer_read": "%v = vector.transfer_read %m[%i], %pad, %mask : $memref, $vector" + _PRINT,
    "transfer_write": "vector.transfer_write %fill, %m[%i], %mask : $vector, $memref",
    "mask read": "%v = vector.mask %mask { vector.transfer_read %m[%i], %pad : $memref, $vector }"
    " : $mask -> $vector" + _PRINT,
    "mask write": "vector.mask %mask { vector.transfer_write %fill, %m[%i] : $vector, $memref }"
    " : $mask",
    "mask reduction": """%sum = vector.mask %mask {
        vector.reduction <add>, %fill : $vector into i32
        } : $mask -> i32
        vector.print %sum : i32""",
    **{
        name: f"%v = vector.{name} %m[%i], %mask, %fill : $memref, $mask, $vector into $vector"
        + _PRINT
        for name in ("maskedload", "expandload")
    },
    **{
        name: f"vector.{name} %m[%i], %mask, %fill : $memref, $mask, $vector"
        for name in ("maskedstore", "compressstore")
    },
    "gather": "%v = vector.gather %m[%i] [%lanes], %mask, %fill"
    " : $memref, $indices, $mask, $vector into $vector" + _PRINT,
    "scatter": "vector.scatter %m[%i] [%lanes], %mask, %fill : $memref, $indices, $mask, $vector",
}

_FUNCTION = """func.func @f$number(%argument: index) {
%c0 = arith.constant 0 : index
%c1 = arith.constant 1 : index
%step = arith.constant $size : index
%pad = arith.constant 1000 : i32
%fill = arith.constant dense<7000> : $vector
%lanes = vector.step : $indices
EXTENT
%m = memref.alloc(%n) : $memref
func.call @initialize(%m) : ($memref) -> ()
LOOP
func.call @print_hash(%m) : ($memref) -> ()
return
}
"""

_HELPERS = """func.func @initialize(%m: memref<?xi32>) {
%c0 = arith.constant 0 : index
%n = memref.dim %m, %c0 : memref<?xi32>
affine.for %i = 0 to %n {
%value = arith.index_cast %i : index to i32
memref.store %value, %m[%i] : memref<?xi32>
}
return
}
func.func @print_hash(%m: memref<?xi32>) {
%c0 = arith.constant 0 : index
%base = arith.constant 31 : i32
%n = memref.dim %m, %c0 : memref<?xi32>
%hash = affine.for %i = 0 to %n iter_args(%old = %base) -> i32 {
%value = memref.load %m[%i] : memref<?xi32>
%scaled = arith.muli %old, %base : i32
%new = arith.addi %scaled, %value : i32
affine.yield %new : i32
}
vector.print %hash : i32
return
}
"""

_MASK_USE = re.compile(r"vector\.mask |vector\.(?:masked|expand|compress)|transfer_.*, %\w*mask")


class MaskedLoop(NamedTuple):
    text: str
    kinds: tuple[str, ...]
    """The keys of its extent, loop, mask and user."""
    is_all_true: bool


def generate_masked_loops(seed, count):
    """Yield `count` loops that execute for some argument. Function i is named `@f{i}`."""
    rng, number = random.Random(seed), 0
    while number < count:
        kinds = extent, loop, mask, user = [
            rng.choice(list(table)) for table in (EXTENTS, LOOPS, MASKS, USERS)
        ]
        size, k = rng.choice((2, 3, 4, 8, 16)), rng.choice((2, 4, 6, 8, 16, 48))
        extents = {EXTENTS[extent][1](argument, k) for argument in ARGUMENTS}
        tiles = [tile for n in extents for tile in LOOPS[loop][1](n, size)]
        if not tiles:
            continue
        header = LOOPS[loop][0]
        body = "\n".join([header, rng.choice(BOUNDS), MASKS[mask], USERS[user]])
        body += "\n}" * header.count("{")
        text = Template(_FUNCTION.replace("EXTENT", EXTENTS[extent][0]).replace("LOOP", body))
        substitutions = {
            "end": "%end" if loop == "two-level" else "%n",
            "lanes": list(range(size)),
            "memref": "memref<?xi32>",
            "vector": f"vector<{size}xi32>",
            "indices": f"vector<{size}xindex>",
            "mask": f"vector<{size}xi1>",
        }
        text = text.substitute(substitutions, number=number, size=size, k=k)
        is_all_true = all(end - i >= size for i, end in tiles)
        yield MaskedLoop(re.sub(r"(?m)^ +", "", text), tuple(kinds), is_all_true)
        number += 1


def is_mask_removed(fixed_text):
    """Return whether the op has no mask, or for a gather or scatter a constant all-true one."""
    if "vector.gather" in fixed_text or "vector.scatter" in fixed_text:
        return bool(re.search(r"%mask = arith.constant dense<true>", fixed_text))
    return not _MASK_USE.search(fixed_text)


def run_functions(texts):
    """Return what the functions `@f0`, `@f1`, … in `texts` print under mlir-runner-22."""
    arguments = (0, 5, 16, 37, 49)
    main = ["func.func @main() {", *(f"%a{a} = arith.constant {a} : index" for a in arguments)]
    main += [f"call @f{n}(%a{a}) : (index) -> ()" for n in range(len(texts)) for a in arguments]
    program = "\n".join([_HELPERS, *texts, *main, "return", "}"])
    return run_main(get_output([require_program("mlir-opt-22"), "--lower-vector-mask"], program))
