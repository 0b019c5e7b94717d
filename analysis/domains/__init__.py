"""Abstract domains: lattices and their arithmetic."""
