"""Editor features: diagnostics, hover, hints, explanations, navigation and completion."""
