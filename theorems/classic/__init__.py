"""Textbook inequalities of information theory, concentration and PAC-Bayes."""
