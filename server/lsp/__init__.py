"""The language server, one module a feature."""
