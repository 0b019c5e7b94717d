"""One module per editor feature: converts the request, queries the analysis, builds the result."""
