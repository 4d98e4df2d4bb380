"""Certified integrals, series, limits and derivatives of exact terms."""
