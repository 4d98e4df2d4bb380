"""Learners on batches of count matrices, and random samples for them, in numpy or torch."""
