"""The search for proofs. It may guess as it likes: only the kernel's check of its certificate counts."""
