"""The two front ends: the language server and the command line."""

__version__ = "0.1.0"
