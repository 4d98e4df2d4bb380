"""The search on claims with arbitrary functions, or with conditions on all reals."""
