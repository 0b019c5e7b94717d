"""The code of every diagnostic. docs/diagnostics.md has an example of each."""

FIX_CODES = frozenset(
    {
        "simplify-map",
        "fold-min-max",
        "fold-op",
        "tidy-operands",
        "compose-maps",
        "remove-mask",
        "set-in-bounds",
    }
)
HINT_CODES = FIX_CODES | {"empty-loop", "dead-branch"}
CODES = HINT_CODES | frozenset(
    {
        # Errors
        "syntax-error",
        "limit-exceeded",
        "undefined-value",
        "undefined-block",
        "undefined-alias",
        "undefined-function",
        "redefined-value",
        "redefined-block",
        "redefined-alias",
        "use-before-definition",
        "result-out-of-range",
        "map-operand-count",
        "map-result-count",
        "non-affine-expression",
        "empty-min-max",
        "non-positive-step",
        "yield-count",
        "type-mismatch",
        "operand-count",
        "invalid-terminator",
        "unknown-type",
        "verifier",
        # Warnings
        "unknown-op",
        "undefined-check-variable",
        "unknown-directive",
        "division-by-zero",
        "negative-divisor",
        "oversized-shift",
        "certain-overflow",
        "offset-overflow",
        "contradictory-assumption",
        "invalid-assumption",
        "out-of-bounds",
        "false-in-bounds",
        "false-alignment",
    }
)
