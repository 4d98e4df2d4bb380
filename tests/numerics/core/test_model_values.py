"""Random formulas through the public API, against a model that shares no code with the package."""

import numpy as np
import pytest

import lemmata

from . import model
from .generator import drawn, text_of
from .model import UNDEFINED, entries

SEEDS = range(3 * len(model.FUNCTIONS))


def evaluation_faults(case):
    """None if the case cannot be tried: `evaluate` takes definitions, but none with a `given`."""
    if not case.values or any(" given " in let for let in case.lets):
        return None
    point, wanted = case.points[0], case.values[0]
    at = {name: text_of(value) for name, value in point.items()} | dict(let.split(" = ") for let in case.lets)
    is_defined = all(x is not UNDEFINED for x in entries(wanted))
    try:
        found = lemmata.evaluate(case.formula.text, at=at, digits=12).value
    except lemmata.UndecidedError:
        return None
    except lemmata.InputError as error:
        return [] if str(error).startswith("undefined") and not is_defined else [f"{error}, not {wanted}"]
    is_right = is_defined and model.shape(found) == model.shape(wanted)
    is_right = is_right and all(map(is_close, entries(found), entries(wanted)))
    return [] if is_right else [f"{found}, not {wanted}"]


def is_close(found, wanted, tolerance=1e-11):
    return float(found) == pytest.approx(float(wanted), rel=tolerance, abs=tolerance)


def array_function_faults(case):
    """All the points in one call. A pole gives an infinity there, which later steps may turn into anything."""
    truths, first = case.truths(in_doubles=True), case.points[0]
    if not truths or case.lets or "augustin_information" in case.functions:
        return None
    parameters = [name + "[]" * len(model.shape(value)) for name, value in first.items()]
    columns = [np.array([point[name] for point in case.points], dtype=float) for name in first]
    # With no parameter marked as an array, their ranks would be guessed.
    found = lemmata.array_function(case.formula.text, *parameters, "unused[]")(*columns, [0, 0])
    if found.shape != (*[len(case.points)] * bool(first), *case.sizes):
        return [f"the shape is {found.shape}"]
    return [
        f"{row}, not {wanted}"
        for row, (wanted, met) in zip(found if first else [found], truths)
        for x, y in zip(np.ravel(row), entries(wanted))
        if not (np.isnan(x) or "pole" in met if y is UNDEFINED else is_close(x, y, 1e-7))
    ]


@pytest.mark.parametrize(("faults_of", "least_tried"), [(evaluation_faults, 0.7), (array_function_faults, 0.4)])
def test_values_shapes_and_undefined_entries(faults_of, least_tried):
    faults = {str(drawn(seed)): faults_of(drawn(seed)) for seed in SEEDS}
    assert {case: own for case, own in faults.items() if own} == {}
    assert sum(own is not None for own in faults.values()) >= least_tried * len(SEEDS)


def test_each_function_gives_a_value_and_some_formulas_have_none():
    truths = [truth for seed in SEEDS for truth in drawn(seed).truths() or ()]
    assert set(model.FUNCTIONS) <= set().union(*[met for _, met in truths])
    assert 0.05 < sum(any(x is UNDEFINED for x in entries(value)) for value, _ in truths) / len(truths) < 0.4
