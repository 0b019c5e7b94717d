"""The vector width of Triton's accesses, what limits it, and what to change in the kernel."""
