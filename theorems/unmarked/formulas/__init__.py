"""LaTeX to formulas, where no symbol is declared."""
