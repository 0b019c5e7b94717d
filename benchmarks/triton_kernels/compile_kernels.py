"""Compile `kernels.py` for sm_80 without a GPU, and record the width of each access in the PTX.

usage: PYTHON_WITH_TRITON compile_kernels.py OUTPUT_DIRECTORY
"""

import json
import re
import sys
from pathlib import Path

import kernels
import triton
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource

# The element type, the block and tile sizes, and the arguments that are no multiples of 16.
SPECIALIZATIONS = {
    "aligned_f16": ("fp16", 1024, 64, ""),
    "aligned_f32": ("fp32", 512, 128, ""),
    "any_size_f16": ("fp16", 2048, 32, "m|n|k"),
    "any_stride_bf16": ("bf16", 256, 128, ".*stride|[ab]_ptr"),
}

_ACCESS = re.compile(r"(tt\.(?:load|store|atomic_rmw)) .*?!tt\.ptr<b?[fi](\d+)>.* loc\((#\w+)\)$")
_INSTRUCTION = re.compile(
    r"\b(?:(?:ld|st|atom|red)[\w.:]*?\.global[\w.:]*?(?:\.v(\d))?\.b?[bfus](\d+)(x2)?\s"
    r"|cp\.async\.c[ag].*\], (0x\w+))"
)


def compile_kernel(kernel, element_type, block, tile, unaligned):
    constants = {"BLOCK": block, "TILE": tile}
    signature, attributes = {}, {}
    for position, name in enumerate(kernel.arg_names):
        pointee = "i32" if name.endswith("_index_ptr") else element_type
        signature[name] = f"*{pointee}" if name.endswith("_ptr") else "i32"
        if name in constants:
            signature[name] = "constexpr"
        elif not re.fullmatch(unaligned, name):
            attributes[position,] = [["tt.divisibility", 16]]
    used = {name: value for name, value in constants.items() if name in signature}
    source = ASTSource(kernel, signature, used, attributes)
    return triton.compile(source, target=GPUTarget("cuda", 80, 32)).asm


def measure_access_bits(ptx):
    """Return the size of the widest global access of each source line."""
    bits, line, is_inline = {}, 0, False
    for text in ptx.splitlines():
        if "inline asm" in text:
            is_inline = "begin" in text
        elif location := re.match(r"\s*\.loc\s+1 (\d+)", text):
            # Inside inline assembly, the locations count its own lines.
            line = line if is_inline else int(location[1])
        elif found := _INSTRUCTION.search(text):
            count, width, pair, size = found.groups()
            total = int(size, 16) * 8 if size else int(count or 1) * int(width) * (2 if pair else 1)
            bits[line] = max(bits.get(line, 0), total)
    return bits


def record_widths(ttir, ptx):
    bits, locations = measure_access_bits(ptx), dict(re.findall(r"^(#\w+) = (.*)", ttir, re.M))
    for number, text in enumerate(ttir.splitlines(), 1):
        if access := _ACCESS.search(text):
            location = locations[access[3]]
            while alias := re.search(r"#\w+", location):
                location = locations[alias[0]]
            width = bits[int(location.split(":")[1])] // int(access[2])
            yield {"line": number, "op": access[1], "vector_width_elements": width}


def write_outputs(output_directory):
    output_directory.mkdir(parents=True, exist_ok=True)
    for name, kernel in vars(kernels).items():
        for label, options in SPECIALIZATIONS.items() if hasattr(kernel, "arg_names") else ():
            outputs = dict(compile_kernel(kernel, *options))
            outputs["widths.json"] = json.dumps([*record_widths(outputs["ttir"], outputs["ptx"])])
            for suffix in ("ttir", "ttgir", "widths.json"):
                (output_directory / f"{name}.{label}.{suffix}").write_text(outputs[suffix])


if __name__ == "__main__":
    write_outputs(Path(sys.argv[1]))
