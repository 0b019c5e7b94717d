"""Builds small kernels around a few lines of a test."""

import re

from mlir_lens.analysis.ide.accesses.registry import find_accesses
from mlir_lens.analysis.session.analysis import Analysis
from mlir_lens.parser import Document

ALIGNED = "{tt.divisibility = 16 : i32}"


def create_kernel(body, size=1024):
    """In `body`, `I`, `P`, `B` and `F` are tensors of `size` i32, pointers, i1 and f16."""
    text = f"""tt.func @kernel(%x_ptr: !tt.ptr<f16> {ALIGNED}, %n: i32 {ALIGNED}, %k: i32) {{
  %block = arith.constant {size} : i32
  %pid = tt.get_program_id x : i32
  %first = arith.muli %pid, %block : i32
  %firsts = tt.splat %first : i32 -> I
  %range = tt.make_range {{end = {size} : i32, start = 0 : i32}} : I
  %offsets = arith.addi %firsts, %range : I
  %ns = tt.splat %n : i32 -> I
  %ks = tt.splat %k : i32 -> I
  %base = tt.splat %x_ptr : !tt.ptr<f16> -> P
  %pointers = tt.addptr %base, %offsets : P, I
{body}
  tt.return
}}
"""
    elements = {"I": "i32", "P": "!tt.ptr<f16>", "B": "i1", "F": "f16"}
    return re.sub(r"\b[IPBF]\b", lambda name: f"tensor<{size}x{elements[name[0]]}>", text)


def describe_last_access(text, warp_count=4):
    """Return the record of the last access in `text`, and its hover as lines."""
    analysis = Analysis(Document(text))
    *_, (provider, record) = find_accesses(analysis, warp_count)
    hover = provider.explain_access(analysis, record)
    return record, [hover.code, *hover.summary, *(reason.text for reason in hover.reasons)]
