"""The transfer functions, from which the dialects build their op models."""
