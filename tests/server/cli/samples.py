"""Small inputs that several commands' tests share."""

CLEAN = """\
func.func @f(%n: index) -> index {
  %c16 = arith.constant 16 : index
  %size = arith.muli %n, %c16 : index
  return %size : index
}
"""
WITH_TYPO = CLEAN.replace("return %size", "return %sixe")
DIVIDES_BY_ZERO = CLEAN.replace("constant 16", "constant 0").replace("muli", "divsi")
UNSIMPLIFIED = "#map = affine_map<(d0) -> ((d0 mod 35) mod 5)>\n"
SIMPLIFIED = "#map = affine_map<(d0) -> (d0 mod 5)>\n"
# Enough text for files to be processed in parallel.
PADDING = ("// " + "padding " * 12 + "\n") * 1000

# Each converts text to the bytes of a saved file.
FILE_VARIANTS = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "no final newline": lambda text: text.rstrip("\n").encode(),
    "latin-1 comment": lambda text: (text + "// caf\xe9 \x0c \x85\n").encode("latin-1"),
    "any script": lambda text: text.replace("\n", " // 漢字 😀 \u2028\n").encode(),
}
