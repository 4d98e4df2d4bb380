"""Best constants and optima. Searches propose them, and verdicts on ordinary claims settle them."""
