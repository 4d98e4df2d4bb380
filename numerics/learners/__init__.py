"""Learners in numpy or torch: posteriors on count matrices, linear classifiers, networks, and random samples."""
