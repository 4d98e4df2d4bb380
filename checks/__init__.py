"""Verdicts: the command line and its output, the runner, and the searches that it runs."""
