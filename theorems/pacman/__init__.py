"""Vera, Rey Vega and Piantanida (2021), PACMAN: PAC-style bounds for the mismatch of accuracy and log-loss."""
