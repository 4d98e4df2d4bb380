"""The right sides of the textbook bounds, which any formula may use. Losses lie in [0, 1]; logarithms are natural."""

_SAMPLE = "n >= 1, 0 < delta <= 1"

DEFINITIONS: tuple[str, ...] = (
    "classic.pinsker(divergence) = sqrt(divergence/2) given divergence >= 0",
    "classic.bretagnolle_huber(divergence) = sqrt(1 - exp(-divergence)) given divergence >= 0",
    f"classic.hoeffding(n, delta) = sqrt(log(1/delta)/(2*n)) given {_SAMPLE}",
    "classic.bernstein(variance, n, delta) = sqrt(2*variance*log(1/delta)/n) + log(1/delta)/(3*n)"
    f" given variance >= 0, {_SAMPLE}",
    "classic.seeger_maurer(divergence, n, delta) = (divergence + log(2*sqrt(n)/delta))/n"
    f" given divergence >= 0, {_SAMPLE}",
    "classic.mcallester(divergence, n, delta) = sqrt(classic.seeger_maurer(divergence, n, delta)/2)",
    "classic.catoni(train, divergence, n, delta, c) = (1 - exp(-c*train - (divergence + log(1/delta))/n))/(1 - exp(-c))"
    f" given 0 <= train <= 1, divergence >= 0, {_SAMPLE}, c > 0",
    "classic.xu_raginsky(information, n) = sqrt(information/(2*n)) given information >= 0, n >= 1",
)
