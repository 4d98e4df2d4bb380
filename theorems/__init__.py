"""What is claimed. Nothing here proves or refutes anything."""
