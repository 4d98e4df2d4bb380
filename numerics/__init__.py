"""Numbers: formulas, their evaluation, and learning problems. Knows no paper and gives no verdict."""
