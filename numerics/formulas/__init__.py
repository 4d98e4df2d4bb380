"""The syntax of the claim language, and what its names refer to."""
