"""How much each try at a step may cost. Work is counted as everywhere, at about a unit a microsecond."""

from typing import NamedTuple


class Plan(NamedTuple):
    """In this order: some work on a proof, a glance for a counterexample, a search at some effort, and more work."""

    first_work: float = 0
    glances: bool = False
    effort: float = 0
    more_work: float = 0
    with_twin: bool = False


# Most steps that can be proved are proved at once, and most that lack a hypothesis fail at once.
SORTING = Plan(first_work=20_000, glances=True, more_work=150_000)
SHORT_PROOF = Plan(first_work=150_000)
GLANCE = Plan(glances=True)
BRIEF_SEARCH = Plan(effort=0.1)
LONG_PROOF = Plan(first_work=600_000)
SETTLING = Plan(effort=0.25, with_twin=True)
WITH_FUNCTIONS = Plan(first_work=100_000, glances=True, more_work=900_000)
THOROUGH = Plan(effort=1, with_twin=True)
