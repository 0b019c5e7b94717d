"""Follows a value through the passes of an IR dump."""
