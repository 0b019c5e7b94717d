"""The op models, one module for each dialect."""
