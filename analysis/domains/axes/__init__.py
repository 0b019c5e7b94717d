"""Contiguity, divisibility and constancy along each axis of a tensor or vector."""
