"""One record for each function and binder, and the arithmetics that read those records."""
