"""A step and its facts, as a claim of the claim language."""
