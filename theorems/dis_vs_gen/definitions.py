"""Functions that any formula may use."""

DEFINITIONS: tuple[str, ...] = ()
