"""What the methods for vectors and matrices of any size share."""
