"""Memory accesses: their alignment, mask and stride, as records, hovers and hints."""
