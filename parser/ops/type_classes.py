"""Derives the type class of an ODS type constraint from its C++ predicate.

The predicate is evaluated in three-valued logic on each container and element kind. An expression
that is not recognized is unknown, so a class never excludes a type that the predicate accepts.
"""

import re
from itertools import product
from typing import Any

from .schema import CONTAINERS, ELEMENT_KINDS

Record = dict[str, Any]
Records = dict[str, Record]
"""The output of `llvm-tblgen --dump-json`: each record by name."""

_TEST = re.compile(
    r"\(*(?:(?:::)?llvm::isa<(?:::)?(?:mlir::)?(\w+)>\(\$_self\)"
    r"|\$_self\.(\w+(?:<[\w:]+>)?)\(\d*\))\)*"
)
# The kinds of type on which each test may succeed.
_ACCEPTED_KINDS = {
    name: kinds.split()
    for kinds, names in {
        "integer": "IntegerType isInteger isSignlessInteger isSignedInteger isUnsignedInteger",
        "index": "IndexType isIndex",
        "integer index": "isSignlessIntOrIndex isIntOrIndex",
        "float": "FloatType isF16 isBF16 isF32 isF64",
        "vector": "VectorType FixedVectorType ScalableVectorType",
        "tensor": "TensorType RankedTensorType UnrankedTensorType",
        "memref": "MemRefType BaseMemRefType UnrankedMemRefType",
        "vector tensor memref other": "ShapedType",
        "vector tensor other": "hasTrait<::mlir::ValueSemantics>",
    }.items()
    for name in names.split()
}
_BUILDER = re.compile(
    r"\$_builder\.get(?:(Index|I1|I32|I64|F16|BF16|F32|F64)Type\(\)|IntegerType\((\d+)\))"
)


def compute_type_class(
    records: Records, constraint: Record
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Return the containers and element kinds that `constraint` allows. Empty means all."""
    allowed = [
        (container, element)
        for container, element in product(CONTAINERS, ELEMENT_KINDS)
        if _may_hold(
            records,
            constraint["predicate"],
            element if container == "scalar" else container,
            element,
        )
    ]
    containers = tuple(each for each in CONTAINERS if any(each == pair[0] for pair in allowed))
    elements = tuple(each for each in ELEMENT_KINDS if any(each == pair[1] for pair in allowed))
    return (
        () if containers == CONTAINERS else containers,
        () if elements == ELEMENT_KINDS else elements,
    )


def get_fixed_type(constraint: Record) -> str:
    """Return the builtin scalar type that `constraint` builds, or ""."""
    builder = _BUILDER.fullmatch(constraint.get("builderCall") or "")
    if builder is None:
        return ""
    return builder[1].lower() if builder[1] else f"i{builder[2]}"


def _may_hold(records: Records, reference: Record, kind: str, element: str) -> bool:
    """Return whether the predicate `reference` may hold for a type of `kind` with `element`."""
    predicate = records[reference["def"]]
    classes, children = predicate["!superclasses"], predicate.get("children", ())
    if "CPred" in classes:
        test = _TEST.fullmatch("".join(predicate["predExpr"].split()))
        accepted = _ACCEPTED_KINDS.get(test[1] or test[2]) if test else None
        return accepted is None or kind in accepted
    if "Or" in classes:
        return any(_may_hold(records, child, kind, element) for child in children)
    if "And" in classes:
        return all(_may_hold(records, child, kind, element) for child in children)
    if "Concat" in classes and predicate["suffix"].endswith("getElementType())"):
        return _may_hold(records, children[0], element, element)
    replacement = predicate.get("replacement", "")
    if replacement == "elementType" or replacement.endswith("ShapedType>($_self).getElementType()"):
        return _may_hold(records, children[0], element, element)
    return True
