"""Syntax-only features: references, rename, outline, folding, selection and semantic tokens."""
