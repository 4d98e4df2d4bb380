"""Exact real numbers: closed terms that can be enclosed at any precision and compared."""
