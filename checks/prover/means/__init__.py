"""What the methods for means share."""
