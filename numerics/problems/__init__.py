"""Finite learning problems and the enumeration of their samples."""
