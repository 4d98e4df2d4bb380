"""Checks a certificate against a statement. Nothing else may say `proved`. docs/kernel.md gives every argument."""
