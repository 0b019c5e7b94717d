"""Files that several tests open."""

ALIGNED = """\
func.func @aligned(%n: index) -> index {
  %c32 = arith.constant 32 : index
  %‸row = affine.apply affine_map<(d0) -> (d0 * 32)>(%n)
  return %row : index
}
"""

FOLDABLE = """\
func.func @foldable() -> index {
  %c20 = arith.constant 20 : index
  %size = affine.m‸in affine_map<(d0) -> (1000, d0 + 512)>(%c20)
  return %size : index
}
"""

WITH_TYPO = """\
func.func @misspelt(%count: index) -> index {
  %twice = arith.addi %count, %co‸unz : index
  return %twice : index
}
"""


def build_long_function(line_count):
    """Whole-file work on a few thousand lines of it takes many slices."""
    body = (
        f"  %v{n} = affine.apply affine_map<(d0) -> (d0 * {n + 2})>(%n)\n"
        for n in range(line_count)
    )
    return f"func.func @long(%‸n: index) {{\n{''.join(body)}  return\n}}\n"
