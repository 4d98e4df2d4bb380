"""The kernel's reading of learning problems, held against the evaluator on small random problems."""

import random
from fractions import Fraction
from functools import partial
from itertools import product

import numpy as np
import pytest
from flint import fmpq

from lemmata import Claim, Problem, catalogue
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.laws import FiniteSpace
from lemmata.checks.kernel.learning import problem as symbols
from lemmata.checks.kernel.learning.obligations import obligations_of
from lemmata.checks.kernel.learning.spaces import law_of
from lemmata.checks.kernel.obligations import at_point
from lemmata.checks.kernel.support import Rejected
from lemmata.numerics.effort import deep_recursion
from lemmata.numerics.evaluation.certified import Certified
from lemmata.numerics.evaluation.interpreter import Interpreter
from lemmata.numerics.evaluation.spaces import WholeProblem
from lemmata.numerics.evaluation.values import Value
from lemmata.numerics.exact.digits import certain_digits
from lemmata.numerics.exact.terms import Failure, Infinity

from .oracle import Unsure, close, value
from .searching import certificate_of, verified

OVER = "learning problems"
RANGES = ("a in (0, 3)", "r in simplex(size)", "loss in [0, 1]^(size, inputs, labels)")
QUANTITIES = [
    "gap + test_ce + error - train_error",
    "info + n*mean(gap) + prob(gap > a/7)",
    "mean(log(posterior[drawn])) + mean(1/posterior[drawn]) + mean(train_mean(loss[1]))",
    "fresh_mean(log(posterior[drawn]))",
    "fresh_mean(posterior[drawn]/marginal[drawn])",
    "mean_given_h(gap^2) + posterior_mean(risk) + fresh_mean(train_mean(loss[1]))",
    "mean(accuracy*posterior_mean(mean_given_h(gap))) + posterior_mean(fresh_mean(gap))",
    "pacman.renyi(a, tilted, sample_given_h) + pacman.renyi(a, posterior, marginal)",
    "renyi(a, tilted, sample_given_h)",
    "renyi(a, posterior, r)",
    "kl(posterior, r) - kl(r, posterior)",
    "mean(kl(posterior, r)) + kl(posterior, uniform)",
    "kl(sample_given_h, sample_law) + hellinger2(tilted, sample_given_h) + tv(tilted, sample_law)",
    "chi2(posterior, marginal) + entropy(marginal) + sibson(a)",
    "sum(r*by_hypothesis(fresh_mean(exp(a*gap)))) + sum(by_sample(1)) + sum(by_hypothesis(drawn))",
    "log(max(by_hypothesis(train_product(joint*hypothesis/accuracy))))",
    "sum(counts*loss[drawn]) + train_mean(log(joint)) + train_mean(hypothesis*train_ce)",
    "test_mean((loss[drawn] - test_mean(loss[drawn]))^2 + accuracy) + test_mean(loss[1] > a/3) + train_ce",
    "mean(hypothesis)[1, 1] + mean(by_hypothesis(gap))[drawn]",
    "accuracy + test_ce + error + max(hypothesis)",
]
# Each would capture the sample or the hypothesis if it were read as it stands.
CAPTURES = [
    "sum(posterior*accuracy)",
    "sum(sample_law*gap)",
    "mean(by_hypothesis(risk)*gap)[drawn]",
    "mean_given_h(posterior)[1] + posterior[1]",
    "[mean(hypotheses[j, 1, 1]*gap) for j in 1..size][drawn]",
    "mean(by_hypothesis(hypothesis)*1)[drawn, 1, argmax(hypothesis[1])]",
    "test_mean(hypothesis*train_ce)",
    "test_mean(hypothesis > exp(-train_ce))",
    "sum(train_mean(loss[j]) for j in 1..size)",
    "train_mean([[test_mean(loss[1]*hypothesis[x, y]) for y in 1..labels] for x in 1..inputs])",
    "test_mean(mean(hypothesis*gap)) + gap",
    "sum(counts^2)",
]


def law(rng, count, least=0):
    weights = [rng.choice([least, least, 1, 2, 5]) for _ in range(count)]
    weights[rng.randrange(count)] += 1
    return [Fraction(weight, sum(weights)) for weight in weights]


def number(x):
    return terms.number(fmpq(x.numerator, x.denominator))


class Instance:
    """A problem with impossible cells and hypotheses that are never drawn, and values for RANGES."""

    def __init__(self, seed):
        rng, (inputs, labels, n) = random.Random(seed), [(1, 2, 2), (2, 2, 1), (1, 3, 1)][seed % 3]
        self.shape, size = (inputs, labels), 2 + seed % 2
        joint = np.array(law(rng, inputs * labels)).reshape(self.shape)
        hypotheses = np.array([[law(rng, labels, 3) for _ in range(inputs)] for _ in range(size)])
        self.learner = lambda counts: law(random.Random(f"{seed} {counts.tolist()}"), size)
        self.whole = WholeProblem(Problem(joint.tolist(), hypotheses.tolist(), n, self.learner))
        self.values = {
            "a": np.array(rng.choice([Fraction(1, 2), Fraction(1), Fraction(2), Fraction(7, 3)])),
            "r": np.array(law(rng, size)),
            "loss": np.array([Fraction(rng.randrange(8), 7) for _ in hypotheses.flat]).reshape(hypotheses.shape),
        }
        self.point = dict(zip(symbols.SIZES.values(), map(terms.number, (n, size, inputs, labels))))
        for name, array in {**self.values, "joint": joint, "hypotheses": hypotheses}.items():
            for place in np.ndindex(array.shape):
                leaf = terms.entry(name, [terms.number(i + 1) for i in place]) if place else terms.variable(name)
                self.point[leaf] = number(array[place])
        self.cells = [cell for cell in np.ndindex(self.shape) if joint[cell]]
        self.pairs = list(product(product(self.cells, repeat=n), range(size)))

    def counts(self, sequence):
        return np.array([sequence.count(cell) for cell in np.ndindex(self.shape)]).reshape(self.shape)

    def evaluated(self, expr):
        """At each pair."""
        exact = np.vectorize(lambda x: fmpq(x.numerator, x.denominator), otypes=[object])
        values = {name: Value(exact(array)[None, None, None]) for name, array in self.values.items()}
        data = Interpreter(Certified(extended=True), values, self.whole)(expr).data
        table = np.broadcast_to(data[0], self.whole.possible.shape[1:])
        rows = self.whole.rows.tolist()
        return [table[rows.index([sequence.count(cell) for cell in self.cells]), j] for sequence, j in self.pairs]

    def reader(self, draws):
        """From a term and the place of a pair, to its number."""

        def posterior(sequence):
            return map(
                number, self.learner(self.counts([(int(x.data[0]) - 1, int(y.data[0]) - 1) for x, y in sequence]))
            )

        fixed = partial(at_point, self.point)
        space = FiniteSpace(law_of(draws, fixed, posterior), fixed) if draws else None

        def at(term, k):
            term = terms.substitute(term, {symbols.ANY_DRAWN: terms.number(self.pairs[k][1] + 1)})
            return value(space.value(term, k) if space else fixed(term), {})

        return at


INSTANCES = [Instance(seed) for seed in range(6)]


def agreements(formula, instances):
    """How often the kernel gives the formula a value. Each time it must be the evaluator's."""
    statement = Claim(f"{formula} >= 0", RANGES, over=OVER).meaning
    expr, read, count = statement.steps[0].args[0], obligations_of(statement)._read, 0
    x = read(expr)
    for instance in instances:
        at = instance.reader(read.draws if read.looks_at_sample else None)
        for k, expected in enumerate(instance.evaluated(expr)):
            try:
                if not all(at(need, k) for need in x.needs):
                    continue
                infinite = at(x.plus, k) - at(x.minus, k)
                found = None if infinite else at(x.finite, k)
            except Unsure:
                continue
            assert not isinstance(expected, Failure)
            if isinstance(expected, Infinity):
                assert infinite == expected.sign
            else:
                assert not infinite and close(found, Fraction(certain_digits(expected, 20).value), 15)
            count += 1
    return count


@pytest.mark.parametrize("formula", QUANTITIES)
def test_a_quantity_has_the_evaluators_value(formula):
    with deep_recursion():
        assert agreements(formula, INSTANCES) >= 8


@pytest.mark.parametrize("formula", CAPTURES)
def test_what_a_mean_would_capture_is_not_read(formula):
    with deep_recursion():
        try:
            count = agreements(formula, INSTANCES[:2])
        except Rejected:
            count = 0
    assert count == 0


def test_the_assumed_facts_hold_at_every_outcome():
    formula = " + ".join(QUANTITIES[k] for k in (0, 7, 13, 14, 15, 17))
    with deep_recursion():
        statement = Claim(f"{formula} >= 0", RANGES, over=OVER).meaning
        read = obligations_of(statement)._read
        read.condition(statement.steps[0])
        assert len(read.draws.columns) >= 5 and read.draws.maxima
        for instance in INSTANCES[:4]:
            at = instance.reader(read.draws)
            for fact, k in product(read.draws.facts, range(len(instance.pairs))):
                try:
                    assert at(fact, k) == 1
                except Unsure:
                    assert any("greatest" in x.data[0] for x in fact.free)


@pytest.mark.parametrize(
    ("holds", "given"),
    [
        ("posterior[drawn] > 0", ()),
        ("gap > 0", ("gap > 1/2",)),
        ("mean_given_h(1) == 1", ()),
        ("gap <= log(2)", ("accuracy >= 1/2",)),
    ],
)
def test_a_relation_is_claimed_at_the_pairs_that_are_drawn_and_selected(holds, given):
    assert certificate_of(Claim(holds, given=given, over=OVER), 600_000)


@pytest.mark.parametrize(
    ("holds", "given"),
    [
        ("prob(gap > 0) == 1", ("gap > 0",)),
        ("fresh_mean(posterior[drawn] > 0) == 1", ()),
        ("mean(exp(n*gap)) <= 1", ()),
        ("mean(train_ce) == mean(test_ce)", ()),
        ("mean(accuracy) == accuracy", ()),
        ("kl(posterior, r) < inf", ()),
        ("fresh_mean(1/posterior[drawn]) < inf", ()),
        ("gap > 5", ("accuracy > 1",)),
        ("gap > 5", ("train_ce < 0",)),
    ],
)
def test_a_false_or_empty_claim_is_not_proved(holds, given):
    assert not certificate_of(Claim(holds, "r in simplex(size)", given=given, over=OVER), 100_000)


def test_no_refuted_entry_of_the_catalogue_is_proved():
    refuted = [claim for claim in catalogue() if claim.over and claim.expect == "refuted"]
    assert len(refuted) >= 16
    assert [claim.name for claim in refuted if certificate_of(claim, 60_000, 400_000)] == []


def test_a_certificate_is_bound_to_what_its_claim_is_over():
    document = certificate_of(Claim("fresh_mean(exp(n*gap)) == 1", over=OVER), 600_000)
    assert document["claim"]["over"] == OVER and document["statement"].endswith("for all learning problems")
    assert verified(document).steps
    for changed in ({"holds": document["claim"]["holds"]}, document["claim"] | {"over": "one problem"}):
        with pytest.raises(Rejected):
            verified(document | {"claim": changed})
    with pytest.raises(Rejected, match="sizes of its problem"):
        verified(document | {"point": []})
