"""The width of an access, its limit, and the advice in its hover."""

import subprocess
import sys
from pathlib import Path

import pytest

from mlir_lens.analysis.ide.accesses.registry import find_accesses
from mlir_lens.analysis.session.analysis import Analysis
from mlir_lens.parser import Document
from mlir_lens.server.lsp.settings import Settings, parse_settings
from tests.analysis.triton.support import create_kernel, describe_last_access

KERNELS = Path(__file__).parent / "kernels"
MASKED_LOAD = "%mask = arith.cmpi slt, %offsets, %ks : I\n%x = tt.load %pointers, %mask : P"


def explain_kernel(name):
    return describe_last_access((KERNELS / name).read_text())[1]


def test_hover_of_a_masked_access():
    assert explain_kernel("add_vectors.any_size_f16.ttir") == [
        "tt.store of 1024 x f16: 1 element per access, 8 possible. Limited by the mask.",
        "contiguity allows 1024, alignment 8, elements per thread 8, mask 1",
        "`offsets < n` can change at any element: `n` has no known divisor. "
        "Width 8 if `n` is a multiple of 8.",
        "The 32-bit offset `offsets` wraps when `tl.program_id(0)` reaches 2,097,152. "
        "For larger inputs, cast `tl.program_id(0)` to `tl.int64`.",
        "The JIT marks only multiples of 16. If `n` is always a multiple of 8, "
        "write `n = n // 8 * 8`",
    ]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("transpose_matrix.any_stride_f16.ttir", "Width 8 if `out_stride` is a multiple of 8."),
        ("copy_row_assumed.any_size_f16.ttir", "Triton takes no divisor of `n` from a `tl.assume`"),
        ("copy_row_assumed.any_size_f16.ttir", "It understands `tl.max_constancy(columns < n, 8)`"),
        ("scatter_add.aligned_f16.ttir", "The offsets `indices` are loaded from memory."),
    ],
)
def test_advice_on_kernels(name, expected):
    assert expected in "\n".join(explain_kernel(name))


@pytest.mark.parametrize(
    ("body", "width", "limit", "expected"),
    [
        ("%x = tt.load %pointers : P", 8, None, "8 elements (16 bytes) per access"),
        (MASKED_LOAD, 1, "mask", "Width 8 if `k` is a multiple of 8."),
        (
            "%s = arith.muli %offsets, %ks : I\n%p = tt.addptr %base, %s : P, I\n"
            "%x = tt.load %p : P",
            *(1, "contiguity", "Width 8 if `k` is 1."),
        ),
        (
            "%c = arith.constant dense<2> : I\n%p = tt.addptr %pointers, %c : P, I\n"
            "%x = tt.load %p : P",
            *(2, "alignment", "aligned to 8 bytes, because of `pointers + 2`."),
        ),
        (
            "%c = arith.constant dense<4095> : I\n%0 = arith.andi %offsets, %c : I\n"
            "%p = tt.addptr %base, %0 : P, I\n"
            "%x = tt.load %p : P",
            *(
                1,
                "contiguity",
                "`tl.max_contiguous(tl.multiple_of(x_ptr + (offsets & 4095), 16), 8)`",
            ),
        ),
        (
            "%0 = arith.subi %offsets, %ns : I\n%1 = arith.remsi %0, %ns : I\n"
            "%p = tt.addptr %base, %1 : P, I\n"
            "%x = tt.load %p : P",
            *(8, None, "dividend `offsets - n` not to be negative, but it may be negative"),
        ),
        (
            "%x = tt.load %pointers : P\n"
            "%y = tt.atomic_rmw fadd, relaxed, gpu, %pointers, %x : (P, F) -> F",
            *(2, None, "2 elements (4 bytes) per access"),
        ),
    ],
)
def test_width_and_limit(body, width, limit, expected):
    record, lines = describe_last_access(create_kernel(body))
    assert (record.vector_width, record.limit) == (width, limit)
    assert expected in "\n".join(lines)


@pytest.mark.parametrize(("warp_count", "width"), [(1, 8), (4, 2), (8, 1)])
def test_width_follows_the_warp_count(warp_count, width):
    record, lines = describe_last_access(
        create_kernel("%x = tt.load %pointers : P", size=256), warp_count
    )
    assert record.vector_width == width
    assert any("or `num_warps=1`." in line for line in lines) == (width < 8)


@pytest.mark.parametrize(
    ("name", "width"),
    [("add_vectors.gfx942_f16.ttgir", 4), ("multiply_grouped.aligned_f16.ttgir", 8)],
)
def test_layout_overrides_the_warp_count(name, width):
    assert describe_last_access((KERNELS / name).read_text(), 32)[0].vector_width == width


def test_pointer_range_implies_warps_of_64_threads():
    text = create_kernel("%x = tt.load %pointers : P")
    text = text.replace("16 : i32}", "16 : i32, tt.pointer_range = 32 : i32}", 1)
    assert describe_last_access(text)[0].vector_width == 4


def test_descriptor_access_has_no_width():
    body = "%x = tt.descriptor_load %x_ptr[%k] : !tt.tensordesc<1024xf16> -> F"
    record, lines = describe_last_access(create_kernel(body))
    assert (record.vector_width, lines[0]) == (None, "tt.descriptor_load")


@pytest.mark.parametrize(
    ("options", "label"), [([], "width 2 (elements per thread)"), (["--num-warps", "1"], "width 8")]
)
def test_hint_on_the_command_line(tmp_path, options, label):
    path = tmp_path / "kernel.ttir"
    path.write_text(create_kernel("%x = tt.load %pointers : P", size=256))
    command = [sys.executable, "-m", "mlir_lens.server", "facts", *options, path]
    assert f"{label}\n" in subprocess.check_output(command, encoding="utf-8")


@pytest.mark.parametrize(("count", "expected"), [(8, 8), (3, 4), (0, 4), (True, 4)])
def test_warp_count_setting(count, expected):
    values, error_messages = parse_settings({"mlirLens": {"triton": {"numWarps": count}}})
    assert Settings.from_values(values).warp_count == expected
    assert len(error_messages) == (count != expected)


def test_record_has_the_proved_alignment():
    record, _ = describe_last_access(create_kernel(MASKED_LOAD))
    assert record.proved == record.assumed == (16, 2048, "partial")


def test_an_atomic_in_ttir_gives_its_width_for_newer_targets():
    body = """%ones = arith.constant dense<1.0> : F
      %x = tt.atomic_rmw fadd, relaxed, gpu, %pointers, %ones : (P, F) -> F"""
    record, lines = describe_last_access(create_kernel(body))
    assert record.vector_width == 2
    assert "This is for sm_80. Width 8 from sm_90 on." in lines


def test_a_small_load_prefers_the_layout_of_a_load_to_that_of_a_store():
    text = """tt.func @kernel(%p: !tt.ptr<f16> {tt.divisibility = 16 : i32}, %tile: TILE_POINTERS
        {tt.contiguity = dense<[1, 64]> : tensor<2xi32>, tt.divisibility = 16 : i32},
        %scattered: TILE_POINTERS) {
      %x = tt.load %tile : TILE_POINTERS
      %square = arith.mulf %x, %x : tensor<64x64xf16>
      %range = tt.make_range {end = 64 : i32, start = 0 : i32} : tensor<64xi32>
      %base = tt.splat %p : !tt.ptr<f16> -> tensor<64x!tt.ptr<f16>>
      %pointers = tt.addptr %base, %range : tensor<64x!tt.ptr<f16>>, tensor<64xi32>
      %bias = tt.load %pointers : tensor<64x!tt.ptr<f16>>
      %row = tt.expand_dims %bias {axis = 0 : i32} : tensor<64xf16> -> tensor<1x64xf16>
      %rows = tt.broadcast %row : tensor<1x64xf16> -> tensor<64x64xf16>
      %sum = arith.addf %square, %rows : tensor<64x64xf16>
      tt.store %scattered, %sum : TILE_POINTERS
      tt.return
    }""".replace("TILE_POINTERS", "tensor<64x64x!tt.ptr<f16>>")
    accesses = find_accesses(Analysis(Document(text)), 4)
    assert [record.vector_width for _, record in accesses] == [8, 8, 1]


@pytest.mark.parametrize(("threads", "width"), [("1, 32", 4), ("2, 16", 1)])
def test_a_slice_that_one_thread_holds_is_one_run(threads, width):
    pointers = "tensor<32x!tt.ptr<i32>, #ttg.slice<{dim = 1, parent = #blocked}>>"
    text = f"""#blocked = #ttg.blocked<{{sizePerThread = [1, 1], threadsPerWarp = [{threads}],
      warpsPerCTA = [1, 2], order = [1, 0]}}>
    tt.func @kernel(%p: {pointers} {{tt.contiguity = 32 : i32, tt.divisibility = 16 : i32}}) {{
      %x = tt.load %p : {pointers}
      tt.return
    }}"""
    assert describe_last_access(text)[0].vector_width == width
