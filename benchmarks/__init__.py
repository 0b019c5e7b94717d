"""Speed and accuracy measurements. See docs/benchmarks.md and docs/accuracy.md."""
