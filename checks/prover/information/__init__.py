"""What the methods for entropy and mutual information share."""
