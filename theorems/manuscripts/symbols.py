"""The names of the claim language that a symbol of LaTeX may stand for."""

from functools import cache

_LOWER = "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau upsilon"
_LOWER += " phi chi psi omega"
_UPPER = "Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega"
_CHARACTERS = dict(zip(f"{_LOWER} {_UPPER}".split(), "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΥΦΨΩ"))
GREEK_OF_CHARACTER = {character: name for name, character in _CHARACTERS.items()} | {"ϵ": "epsilon", "µ": "mu"}
GREEK_OF_CHARACTER |= {"ε": "varepsilon"}
_VARIANTS = ("epsilon", "theta", "phi", "rho", "sigma", "pi", "kappa")
_SHORT = {"epsilon": ("eps",), "lambda": ("lam",)}

# Each letter that is a command, with its names. The first that is declared wins.
LETTERS: dict[str, tuple[str, ...]] = {
    **{f"\\{name}": (name, character, *_SHORT.get(name, ())) for name, character in _CHARACTERS.items()},
    **{f"\\var{name}": (f"var{name}", name, _CHARACTERS[name], *_SHORT.get(name, ())) for name in _VARIANTS},
    "\\ell": ("ell", "ℓ", "l"),
    "\\nabla": ("nabla",),
}
ACCENTS = {f"\\{name}": name for name in ("hat", "bar", "tilde", "check", "breve", "underline")}
FONTS = {
    "\\mathbf": "bf",
    "\\mathcal": "cal",
    "\\mathbb": "bb",
    "\\mathfrak": "frak",
    "\\mathscr": "scr",
    "\\vec": "vec",
}


@cache
def decorated(names: tuple[str, ...], command: str) -> tuple[str, ...]:
    r"""\hat p is p_hat, hat_p or phat. \mathbf x is x_bf, or x where nothing else is."""
    mark = ACCENTS.get(command) or FONTS[command]
    marked = tuple(form for name in names for form in (f"{name}_{mark}", f"{mark}_{name}", name + mark, mark + name))
    return marked + (names if command in FONTS and mark != "bb" else ())


def usual_name(names: tuple[str, ...]) -> str:
    r"""The name of a symbol that only LaTeX declares: epsilon for \varepsilon."""
    first = names[0]
    return first.removeprefix("var") if first.removeprefix("var").startswith(_VARIANTS) else first
