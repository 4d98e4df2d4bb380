"""The text round the formulas: which are hypotheses, and how far each reaches."""
