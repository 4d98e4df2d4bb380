"""The tables that are typeset with the paper's claims: its prefix, an upper bound, and the values of its variables."""

TABLES = (
    (
        "pacman",
        "pacman.g(delta, nu)",
        {"delta": ["0.1", "0.05", "0.01", "0.001", "1e-6"], "nu": ["1", "2", "5", "10", "100", "1000"]},
    ),
)
