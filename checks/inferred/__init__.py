"""Verdicts on the steps of a manuscript that has no comments."""
