"""Runs the checks and the fix hints over a document."""
