"""`Type`: the structure of builtin and pointer types, and its parser."""

import re
from functools import lru_cache
from typing import NamedTuple

from .layout_maps import compute_strided_form, is_identity_layout, parse_layout_map
from .llvm_types import AggregateText, qualify_type, split_aggregate
from .type_text import ShapedText, split_parameters, split_shaped

MAX_TYPE_DEPTH = 8
"""An element or pointee nested more deeply than this has the kind "other"."""

_INTEGER = re.compile(r"([su]?)i(\d{1,8})")
_FLOAT_WIDTHS = {
    **dict.fromkeys(("f8E3M4", "f8E4M3", "f8E4M3B11FNUZ", "f8E4M3FN", "f8E4M3FNUZ"), 8),
    **dict.fromkeys(("f8E5M2", "f8E5M2FNUZ", "f8E8M0FNU"), 8),
    "f4E2M1FN": 4,
    "f6E2M3FN": 6,
    "f6E3M2FN": 6,
    "bf16": 16,
    "tf32": 19,
    **{f"f{width}": width for width in (16, 32, 64, 80, 128)},
}
_POINTER = re.compile(r"!(?:tt|llvm)\.ptr(?:\s*+<(.*)>)?", re.DOTALL)
_STRIDED = re.compile(r"strided\s*+<\s*+\[([^\]]*+)\]\s*+(?:,\s*+offset\s*+:([^>]*+))?>")
_STRIDE = re.compile(r"-?\d{1,19}")
# A dialect attribute may be a layout or a memory space, so only its name tells them apart.
_MEMORY_SPACE = re.compile(
    r"""[\d"{]|#\w++\.\w*?(?:space|storage_class|descriptor_type|memory)\b"""
)

Sizes = tuple[int | None, ...]
"""One entry per dimension. None is dynamic."""


class Type(NamedTuple):
    """A parsed type. Attributes are kept as text."""

    kind: str
    """"index", "integer", "vector", "tensor", "memref", or "other", such as floats and pointers."""
    width: int | None = None
    """The bit width of an integer."""
    shape: Sizes | None = None
    """None for a scalar or an unranked type. A scalable dimension counts as dynamic."""
    element: "Type | None" = None
    signedness: str = ""
    """"si", "ui", or "" when signless."""
    float_format: str | None = None
    """The name of a float type, such as "bf16"."""
    scalable_dims: tuple[tuple[int, int], ...] = ()
    """The axis and the base size of each scalable dimension of a vector."""
    layout: str | None = None
    """The layout attribute of a memref. None for the default layout."""
    strides: Sizes | None = None
    """In elements. None unless this is a ranked memref whose layout is strided, in any notation."""
    offset: int | None = None
    """In elements. None if it is dynamic or `strides` is None."""
    memory_space: str | None = None
    encoding: str | None = None
    is_pointer: bool = False
    pointee: "Type | None" = None
    """None for an opaque pointer."""
    members: "tuple[Type, ...]" = ()
    """The fields of an LLVM struct, or the one element type of an LLVM array or a `complex`."""
    length: int | None = None
    """The number of elements of an LLVM array, or 2 for a `complex`."""
    is_packed: bool = False

    @property
    def scalar(self) -> "Type":
        """The element type of a shaped type, or else the type itself."""
        return self.element or self

    @property
    def is_integer(self) -> bool:
        """Whether this is `index` or a fixed-width integer."""
        return self.kind in ("index", "integer")

    @property
    def float_width(self) -> int | None:
        return _FLOAT_WIDTHS.get(self.float_format or "")

    @property
    def bit_width(self) -> int | None:
        """The width of a fixed-width integer or a float."""
        return self.float_width or self.width


@lru_cache(4096)
def parse_expanded_type(text: str, depth: int = 0) -> Type:
    """Parse `text`, in which aliases are already expanded. `depth` is its nesting level."""
    if depth <= MAX_TYPE_DEPTH:
        if shaped := split_shaped(text):
            return _parse_shaped_type(shaped, depth)
        if pointer := _POINTER.fullmatch(text):
            return _parse_pointer_type(split_parameters(pointer[1] or ""), depth)
        if aggregate := split_aggregate(text):
            return _parse_aggregate_type(aggregate, depth)
    if text == "index":
        return Type("index")
    if integer := _INTEGER.fullmatch(text):
        return Type("integer", int(integer[2]), signedness=integer[1] and f"{integer[1]}i")
    return Type("other", float_format=text if text in _FLOAT_WIDTHS else None)


def _parse_pointer_type(parameters: list[str], depth: int) -> Type:
    """Parse the parameters of `ptr<pointee, address space>`. Both are optional."""
    memory_space = parameters.pop() if parameters and parameters[-1].isdecimal() else None
    pointee = parse_expanded_type(qualify_type(parameters[0]), depth + 1) if parameters else None
    return Type("other", is_pointer=True, pointee=pointee, memory_space=memory_space)


def _parse_aggregate_type(aggregate: AggregateText, depth: int) -> Type:
    members = tuple(parse_expanded_type(member, depth + 1) for member in aggregate.members)
    return Type("other", members=members, length=aggregate.length, is_packed=aggregate.is_packed)


def _parse_shaped_type(shaped: ShapedText, depth: int) -> Type:
    element = parse_expanded_type(shaped.element, depth + 1)
    parsed = Type(shaped.kind, shape=shaped.shape, element=element)
    attributes = shaped.suffix[1:].strip()
    if shaped.kind == "memref":
        return _add_memref_attributes(parsed, split_parameters(attributes))
    scalable_dims = tuple(
        (axis, int(extent[1:-1])) for axis, extent in enumerate(shaped.extents) if extent[0] == "["
    )
    return parsed._replace(scalable_dims=scalable_dims, encoding=attributes or None)


def _add_memref_attributes(memref: Type, attributes: list[str]) -> Type:
    """Return `memref` with its layout and memory space. An ambiguous attribute is a layout."""
    # MLIR 15 and older wrote a layout as two parameters: `offset: 0, strides: [4, 1]`.
    layout_count = 2 if attributes and attributes[0].startswith("offset") else 1
    if attributes and (
        len(attributes) > layout_count
        or memref.shape is None
        or _MEMORY_SPACE.match(attributes[-1])
    ):
        memref = memref._replace(memory_space=attributes.pop())
    if memref.shape is None:
        return memref
    layout = ", ".join(attributes)
    layout_map = parse_layout_map(layout, len(memref.shape))
    if not attributes or (layout_map and is_identity_layout(layout_map)):
        return memref._replace(strides=_compute_row_major_strides(memref.shape), offset=0)
    if layout_map and (strided_form := compute_strided_form(layout_map)):
        return memref._replace(layout=layout, strides=strided_form[0], offset=strided_form[1])
    if strided := _STRIDED.fullmatch(layout):
        strides = tuple(map(_parse_stride, split_parameters(strided[1])))
        if len(strides) == len(memref.shape):
            offset = _parse_stride((strided[2] or "0").strip())
            return memref._replace(layout=layout, strides=strides, offset=offset)
    return memref._replace(layout=layout)


def _parse_stride(text: str) -> int | None:
    return int(text) if _STRIDE.fullmatch(text) else None


def _compute_row_major_strides(shape: Sizes) -> Sizes:
    """Return the strides of the default layout. A stride that overflows `i64` is None."""
    strides: list[int | None] = []
    stride: int | None = 1
    for extent in reversed(shape):
        strides.append(stride)
        stride = stride * extent if stride and extent and stride * extent < 2**63 else None
    return tuple(reversed(strides))
