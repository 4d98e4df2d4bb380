"""Formulas and claims in LaTeX, written so that the reader of manuscripts takes them back unchanged."""
