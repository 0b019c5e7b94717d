from mlir_lens.analysis.rewrites.fix_all import fix_all
from tests.support.tools import require_program

from .checks import get_verifier_error
from .tiled_loops import generate_tiled_loops, get_folded_value


def test_constant_tiles_fold_and_no_others():
    loops = list(generate_tiled_loops(seed=0, count=250))
    folded = [(loop, get_folded_value(fix_all(loop.text).text)) for loop in loops]
    assert [
        loop.text for loop, value in folded if value is not None and loop.values != {value}
    ] == []
    constant = [value for loop, value in folded if len(loop.values) == 1]
    assert 100 < len(constant) < len(loops) - 30
    assert constant.count(None) <= 0.02 * len(constant)


def test_fixed_tiles_verify():
    text = "// -----\n".join(loop.text for loop in generate_tiled_loops(seed=1, count=80))
    assert get_verifier_error(require_program("iree-opt"), fix_all(text).text) == ""
