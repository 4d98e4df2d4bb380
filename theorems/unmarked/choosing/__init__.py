"""Which facts to try a step with, and at which values."""
