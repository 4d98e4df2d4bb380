"""What the methods for arbitrary functions, and for conditions on all reals, share."""
