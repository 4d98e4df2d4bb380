"""The hunt for a counterexample. Floats propose, and only exact arithmetic confirms."""
