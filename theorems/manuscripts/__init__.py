"""Derivations read from LaTeX and Markdown."""
