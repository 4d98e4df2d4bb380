"""Holds the fast numpy and torch code against certified values and exact probabilities."""
