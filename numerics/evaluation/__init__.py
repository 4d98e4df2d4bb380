"""One interpreter for formulas, with a certified and a floating-point arithmetic."""
