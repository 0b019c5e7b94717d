"""Logs the exceptions that are contained to one op."""

from ...parser import Op


def log_op_exception(action: str, op: Op) -> None:
    """Log the current exception, which `action` raised for `op`."""
    import logging  # Importing it would slow down every command.

    logging.getLogger(__name__).exception("Could not %s the op on line %d", action, op.line + 1)
