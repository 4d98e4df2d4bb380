"""Formulas as functions of numpy arrays and torch tensors, with the papers' functions at hand."""

from lemmata.numerics.batched.translate import ArrayFunction
from lemmata.numerics.errors import InputError, shorten
from lemmata.theorems.array_forms import ARRAY_FORMS
from lemmata.theorems.library import library


def array_function(formula: str, *parameters: str) -> ArrayFunction:
    """The formula as a function of the named parameters or, given only a definition's name, of that one's own.

    The result is in floating point and is not certified: infima, suprema and roots come from a numerical search.
    It has the arguments' library, device and dtype, and is nan outside the `given` of a definition. Vectors lie along
    the last axis, and all other axes broadcast. Which parameters are vectors is read from the formula, unless some
    are marked, as in "p[]". Raises InputError if the formula is malformed or cannot be computed on arrays.

    >>> array_function("tv(p, q)", "p", "q")([[1, 0], [0.75, 0.25]], [0.5, 0.5])
    array([0.5 , 0.25])
    """
    if not isinstance(formula, str):
        raise InputError(f"the formula must be text, not {shorten(repr(formula))}")
    return ArrayFunction(formula, parameters, library(), ARRAY_FORMS)
