"""The integer domain: strided intervals, fixed-width ranges and their arithmetic."""
