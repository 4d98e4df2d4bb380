"""One interpreter for formulas, and its arithmetics: exact numbers, balls, balls with derivatives, and floats."""
