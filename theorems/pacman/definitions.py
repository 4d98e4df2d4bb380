"""The paper's functions, which any formula may use."""

DEFINITIONS: tuple[str, ...] = (
    "pacman.g(delta, nu) = infimum((-(nu/2)*log(1 - lam) + log(1/delta))/lam, lam, 0, 1) given 0 < delta <= 1, nu > 0",
)
