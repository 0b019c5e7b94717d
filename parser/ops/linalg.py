"""Destination-style ops, whose result i has the shape of operand i of `inits`."""

import re
from itertools import product

from ..templates import OpTemplate
from ..tokens import mask_strings_and_comments
from ..traits import Trait
from .attributes import parse_dictionary
from .cursor import Cursor
from .definition import OpDefinition, define_ops
from .func import parse_arguments
from .parsed_op import ParsedOp
from .syntax import (
    INDEX,
    parse_attributes_and_colon,
    parse_integer_attribute,
    parse_mixed_list,
    parse_nullary_index,
    parse_typed_values,
)

_CLAUSE_TOKEN = re.compile(r"(#?[\w$.]++|[=,])\s*+")
_INIT_CLAUSE = re.compile(r"\bouts\s*+\([^:)]*+")


def _parse_operand_clause(cursor: Cursor, keyword: str) -> tuple[tuple[int, ...], tuple[str, ...]]:
    """Parse `keyword(%a, %b : T, U)`, if that comes next."""
    if not cursor.accept_keyword(keyword):
        return (), ()
    cursor.expect_token("(")
    typed_values = parse_typed_values(cursor)
    cursor.expect_token(")")
    return typed_values


def _skip_attribute_clauses(cursor: Cursor) -> None:
    """Skip clauses without values, such as `dimensions = [1]` or `{ arith.addf }`."""
    while not cursor.is_at(("ins(", "ins ", "outs(", "outs ", "(%")):
        start = cursor.position
        if cursor.is_at(("(", "[", "<", "{")):
            cursor.skip_group()
            if "%" in cursor.text[start : cursor.end]:
                raise cursor.create_error("a constant")
        elif cursor.accept_pattern(_CLAUSE_TOKEN) is None:
            return


def _parse_structured(cursor: Cursor, parsed: ParsedOp) -> None:
    """Parse `ins(…) outs(…)`, the attributes and regions around them, and `-> T`."""
    start = cursor.position
    if parsed.name == "linalg.generic" and cursor.is_at("#"):
        parsed.spans["trait"] = (start, cursor.skip_literal())
    elif parsed.name == "linalg.generic":
        parse_dictionary(cursor, parsed)
    _skip_attribute_clauses(cursor)
    inputs, input_types = _parse_operand_clause(cursor, "ins")
    inits, init_types = _parse_operand_clause(cursor, "outs")
    parsed.set_segments(inputs, inits)
    parsed.operand_types = input_types + init_types
    _skip_attribute_clauses(cursor)
    if cursor.is_at("(%"):
        parse_arguments(cursor, parsed)
        _skip_attribute_clauses(cursor)
    if not (cursor.accept_token("->") or cursor.accept_token(":")):
        parsed.result_types = init_types if cursor.template.results else ()
    elif cursor.is_at("("):
        parsed.result_types = tuple(cursor.parse_result_types())
    else:
        parsed.result_types = tuple(cursor.parse_types())


def _parse_pack(cursor: Cursor, parsed: ParsedOp) -> None:
    """Parse a `pack` or an `unpack`: `%source clauses inner_tiles = […] into %init : T -> U`."""
    source = cursor.parse_value()
    padding, padding_types = _parse_operand_clause(cursor, "padding_value")
    while not cursor.accept_keyword("inner_tiles"):
        cursor.parse_word("'inner_tiles'")
        cursor.expect_token("=")
        cursor.parse_enclosed("[", cursor.parse_integer, "]")
    cursor.expect_token("=")
    tiles = parse_mixed_list(cursor, parsed, "static_inner_tiles")
    cursor.expect_keyword("into")
    parsed.set_segments([source], [cursor.parse_value()], padding, tiles)
    parse_attributes_and_colon(cursor, parsed)
    source_type = cursor.parse_type()
    cursor.expect_token("->")
    init_type = cursor.parse_type()
    parsed.operand_types = (source_type, init_type, *padding_types) + (INDEX,) * len(tiles)
    parsed.result_types = (init_type,) if cursor.template.results else ()


def _parse_iteration_index(cursor: Cursor, parsed: ParsedOp) -> None:
    parse_integer_attribute(cursor, parsed, "dim")
    parse_nullary_index(cursor, parsed)


def find_init_operand(template: OpTemplate, position: int) -> int | None:
    """Return value `position` of the `outs(…)` clause of an op without a custom parser."""
    clause = _INIT_CLAUSE.search(mask_strings_and_comments(template.text))
    start, end = clause.span() if clause else (0, 0)
    inits = [index for index in template.uses if start <= template.values[index].start < end]
    return inits[position] if len(inits) == len(template.results) else None


def _combine_words(*choices: str) -> str:
    """Return each way to join one space-separated word of each of `choices` with underscores."""
    return " ".join(map("_".join, product(*map(str.split, choices))))


_STRUCTURED = OpDefinition(
    _parse_structured, operands="inputs* inits*", results="results*", has_segments=True
)
_SINGLE_INIT = _STRUCTURED._replace(operands="inputs* inits", has_segments=False)
_UNPACK = OpDefinition(
    _parse_pack,
    operands="source inits inner_tiles*",
    results="result?",
    traits=(Trait.INSPECTS_CONSTANTS,),
)
_PACK = _UNPACK._replace(operands="source inits padding_value? inner_tiles*", has_segments=True)

_ELEMENTWISE_OPS = (
    "abs add ceil copy div div_unsigned elementwise elemwise_binary elemwise_unary erf exp fill"
    " fill_rng_2d floor log max min mul negf powf reciprocal round rsqrt select sqrt square sub"
    " tanh"
)
_CONTRACTION_OPS = (
    "contract dot matmul matvec vecmat mmt4d quantized_matmul quantized_batch_matmul"
    " batch_matmul batch_matvec batch_vecmat batch_mmt4d batch_reduce_matmul"
    " matmul_transpose_a matmul_transpose_b batch_matmul_transpose_a batch_matmul_transpose_b"
)
_CONVOLUTION_LAYOUTS = (
    "1d 1d_ncw_fcw 1d_nwc_wcf 2d 2d_nchw_fchw 2d_nchw_fchw_q 2d_ngchw_fgchw 2d_ngchw_gfchw"
    " 2d_ngchw_gfchw_q 2d_nhwc_fhwc 2d_nhwc_fhwc_q 2d_nhwc_hwcf 2d_nhwc_hwcf_q 2d_nhwgc_gfhwc"
    " 2d_nhwgc_gfhwc_q 3d 3d_ncdhw_fcdhw 3d_ndhwc_dhwcf 3d_ndhwc_dhwcf_q"
)
_DEPTHWISE_LAYOUTS = (
    "1d_ncw_cw 1d_nwc_wc 1d_nwc_wcm 2d_nchw_chw 2d_nhwc_hwc 2d_nhwc_hwc_q 2d_nhwc_hwcm"
    " 2d_nhwc_hwcm_q 3d_ncdhw_cdhw 3d_ndhwc_dhwc 3d_ndhwc_dhwcm"
)
_STRUCTURED_OPS = (
    "generic",
    _ELEMENTWISE_OPS,
    _CONTRACTION_OPS,
    _combine_words("conv", _CONVOLUTION_LAYOUTS),
    _combine_words("depthwise_conv", _DEPTHWISE_LAYOUTS),
    _combine_words("pooling", "ncw nchw", "max sum"),
    _combine_words("pooling", "ndhwc", "max min sum"),
    _combine_words("pooling", "nwc nhwc", "max max_unsigned min min_unsigned sum"),
)
_WINOGRAD_TRANSFORMS = "filter_transform input_transform output_transform"

DEFINITIONS = {
    **define_ops("linalg", " ".join(_STRUCTURED_OPS), _STRUCTURED),
    "linalg.reduce": _STRUCTURED._replace(has_equal_segments=True),
    **define_ops("linalg", "broadcast map softmax transpose", _SINGLE_INIT),
    **define_ops("linalg", _combine_words("winograd", _WINOGRAD_TRANSFORMS), _SINGLE_INIT),
    **define_ops(
        "iree_linalg_ext",
        "arg_compare attention custom_op exp_reduction fft gather online_attention scan scatter"
        " sort topk topk_v2",
        _STRUCTURED,
    ),
    **define_ops("iree_linalg_ext.winograd", _WINOGRAD_TRANSFORMS, _STRUCTURED),
    **dict.fromkeys(("linalg.pack", "tensor.pack"), _PACK),
    **dict.fromkeys(("linalg.unpack", "tensor.unpack"), _UNPACK),
    "linalg.index": OpDefinition(
        _parse_iteration_index, traits=(Trait.PURE,), required_attributes=("dim",)
    ),
}
