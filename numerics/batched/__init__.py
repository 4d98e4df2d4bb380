"""Floating-point functions on batches of numpy or torch arrays, from one source. Nothing here is certified."""
