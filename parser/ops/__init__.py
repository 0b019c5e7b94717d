"""Op definitions, and parsers from the custom and generic forms to one `ParsedOp`.

To model one more op, add its `OpDefinition` and custom parser to the module of its dialect.
"""

from ..traits import Trait, get_dialect, infer_traits
from .arith import PREDICATES
from .binding import Binding
from .definition import AffineAttribute, OpDefinition
from .parsed_op import DYNAMIC, AffineKind, AffineSource, Assumption, ParsedOp, Successor
from .queries import (
    expand_alias,
    expand_nested_aliases,
    find_aliases,
    find_ops_with_trait,
    get_affine_operands,
    get_affine_structure,
    get_binding,
    get_canonical_name,
    get_declared_type,
    get_region_arguments,
    get_regions,
    get_typed_form,
    has_trait,
    infer_type,
    is_unsigned_type,
    parse_op,
    parse_type,
)
from .registry import (
    DEFINITIONS,
    MODELLED_NAMES,
    get_definition,
    get_known_op_names,
    get_trait_keyword,
    get_traits,
    register_ops,
    set_user_schemas,
    unregister_ops,
)
from .schema import OpSchema
from .shaped import SLICE_ARRAYS
from .types import Type

__all__ = [
    "DEFINITIONS",
    "DYNAMIC",
    "MODELLED_NAMES",
    "PREDICATES",
    "SLICE_ARRAYS",
    "AffineAttribute",
    "AffineKind",
    "AffineSource",
    "Assumption",
    "Binding",
    "OpDefinition",
    "OpSchema",
    "ParsedOp",
    "Successor",
    "Trait",
    "Type",
    "expand_alias",
    "expand_nested_aliases",
    "find_aliases",
    "find_ops_with_trait",
    "get_affine_operands",
    "get_affine_structure",
    "get_binding",
    "get_canonical_name",
    "get_declared_type",
    "get_definition",
    "get_dialect",
    "get_known_op_names",
    "get_region_arguments",
    "get_regions",
    "get_trait_keyword",
    "get_traits",
    "get_typed_form",
    "has_trait",
    "infer_traits",
    "infer_type",
    "is_unsigned_type",
    "parse_op",
    "parse_type",
    "register_ops",
    "set_user_schemas",
    "unregister_ops",
]
