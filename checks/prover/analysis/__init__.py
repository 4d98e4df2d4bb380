"""What the methods for integrals, series and limits share. Everything here guesses, and the kernel checks."""
