"""The bounds of values that are both a command-line option and an editor setting."""

MAX_INDEX_WIDTH = 64
MAX_TIMEOUT_SECONDS = 86_400
