"""Results and tables as LaTeX, to input in a paper."""
