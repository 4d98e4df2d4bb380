"""The search for a finite law that breaks a claim about random variables."""
