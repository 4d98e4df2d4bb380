"""Where the textbook inequalities come from."""


def cite(name: str, authors: str | None) -> str:
    return f"{authors}; recalled, the source was not opened" if authors else "A step of the usual proof"
