import re
import subprocess
import sys

import pytest

from lemmata import array_function, catalogue, check, load_claims, save_claims
from lemmata.numerics.core.standard import standard_library
from lemmata.theorems.library import library

CLAIMS = catalogue()


def test_ids_are_unique_and_steps_exist():
    names = [claim.name for claim in CLAIMS]
    assert len(set(names)) == len(names)
    assert all(re.fullmatch(r"[\w.-]+", name) for name in names)
    assert all(claim.source and claim.expect for claim in CLAIMS)
    assert {step for claim in CLAIMS for step in claim.proof} <= set(names)


def test_the_library_loads_no_claim_and_no_array_code():
    heavy = {"lemmata.theorems.claim", "numpy", "sympy"}
    code = (
        f"import sys; from lemmata.theorems.library import library; dict(library()); print({heavy} & {{*sys.modules}})"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_the_library_has_the_function_of_every_section_under_its_keywords():
    topics = [module for name, module in sys.modules.items() if name.startswith("lemmata.theorems.")]
    functions = [function for topic in topics if hasattr(topic, "section") for function in topic.section.functions]
    assert sorted(function.name for function in functions) == sorted(library().keys() - standard_library().keys())
    for function in functions:
        parameters = library()[function.name].parameters
        assert set(function.keywords.values()) <= set(parameters) and len(set(parameters)) == len(parameters)


def test_a_bound_in_the_papers_symbols_takes_its_keywords():
    bound = array_function("pacman.renyi_bound")
    assert bound(sample_divergence=6, posterior_divergence=5, a=2, b=2, n=4, delta=1) == pytest.approx(2.25993019)


def test_a_prefix_matches_whole_parts_first():
    assert not [claim for claim in catalogue("pacman.eq-4.1") if claim.name.startswith("pacman.eq-4.11")]
    assert catalogue("classic.pinsk")


def test_every_entry_survives_a_claim_file(tmp_path):
    path = tmp_path / "catalogue.toml"
    save_claims(CLAIMS, path)
    assert [claim.to_dict() for claim in load_claims(path)] == [claim.to_dict() for claim in CLAIMS]


@pytest.mark.parametrize("paper", ["pacman", "disgen", "classic"])
def test_saved_as_toml_an_entry_gets_its_expected_verdict(paper, tmp_path):
    # This is a sample, since `make check` fails unless every entry does.
    claims = [claim for claim in catalogue(paper) if claim.effort <= 1][::5]
    claims += [claim for claim in catalogue(paper) if claim.name == "disgen.thm-3-repaired-step-weights"]
    path = tmp_path / "sample.toml"
    save_claims(claims, path)
    results = check(path, jobs=1, timeout=300)
    assert {result.id: result.reason for result in results if not result.as_expected} == {}
    for step in [step for result in results for step in result.steps or [result] if step.verdict == "checked"]:
        assert step.instances >= 1
        assert step.twin is None or step.twin["verdict"] == "refuted" or "too loose to test" in step.reason
