"""Parses text into ops, regions and names with source positions. Has no integer analysis."""

from .banners import Banner
from .buffer import apply_text_edits, apply_text_edits_to_chunks
from .document import Document
from .errors import SyntaxDiagnostic, find_syntax_errors, find_unresolved_uses
from .occurrences import NameKind, NameOccurrence, Role
from .positions import Position, Span, TextEdit
from .rescan import Change
from .scopes import get_defined_name, get_symbol_table, get_value_table
from .symbols import (
    get_alias_body,
    get_symbol_name,
    resolve_alias,
    resolve_block,
    resolve_symbol,
)
from .templates import OpTemplate
from .tokens import PLACEHOLDER, REGION_MARKER
from .tree import Kind, Op, Region, Section, Value, walk_ops
from .values import (
    find_uses,
    find_visible_values,
    get_defined_values,
    get_results,
    get_value_name,
    get_value_span,
    look_up_value,
    resolve_valid_use,
    resolve_value,
)

__all__ = [
    "PLACEHOLDER",
    "REGION_MARKER",
    "Banner",
    "Change",
    "Document",
    "Kind",
    "NameKind",
    "NameOccurrence",
    "Op",
    "OpTemplate",
    "Position",
    "Region",
    "Role",
    "Section",
    "Span",
    "SyntaxDiagnostic",
    "TextEdit",
    "Value",
    "apply_text_edits",
    "apply_text_edits_to_chunks",
    "find_syntax_errors",
    "find_unresolved_uses",
    "find_uses",
    "find_visible_values",
    "get_alias_body",
    "get_defined_name",
    "get_defined_values",
    "get_results",
    "get_symbol_name",
    "get_symbol_table",
    "get_value_name",
    "get_value_span",
    "get_value_table",
    "look_up_value",
    "resolve_alias",
    "resolve_block",
    "resolve_symbol",
    "resolve_valid_use",
    "resolve_value",
    "walk_ops",
]
