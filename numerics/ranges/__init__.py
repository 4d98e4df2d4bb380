"""Enclosures of a function over a whole interval: infima, suprema and roots. Also Augustin's information."""
