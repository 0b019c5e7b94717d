"""The analysis of one open document: its caches and their invalidation."""
