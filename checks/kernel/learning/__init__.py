"""Claims over all learning problems, read as claims about random variables on a finite space."""
