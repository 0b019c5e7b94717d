"""Facts, explanations, rewrites and lints, as plain records and text edits. Knows no LSP."""
