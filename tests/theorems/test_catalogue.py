import re

import pytest

from lemmata import catalogue, check, load_claims, save_claims

CLAIMS = catalogue()
PARTS = 6


def test_ids_are_unique_and_steps_exist():
    names = [claim.name for claim in CLAIMS]
    assert len(set(names)) == len(names)
    assert all(re.fullmatch(r"[\w.-]+", name) for name in names)
    assert all(claim.source and claim.expect for claim in CLAIMS)
    assert {step for claim in CLAIMS for step in claim.proof} <= set(names)


def test_a_prefix_matches_whole_parts_first():
    assert not [claim for claim in catalogue("pacman.eq-4.1") if claim.name.startswith("pacman.eq-4.11")]
    assert catalogue("classic.pinsk")


@pytest.mark.parametrize("part", range(PARTS))
def test_saved_as_toml_every_entry_gets_its_expected_verdict(part, tmp_path):
    claims, path = CLAIMS[part::PARTS], tmp_path / "catalogue.toml"
    save_claims(claims, path)
    assert [claim.to_dict() for claim in load_claims(path)] == [claim.to_dict() for claim in claims]
    results = check(path, jobs=1, timeout=300)
    assert {result.id: result.reason for result in results if not result.as_expected} == {}
    for step in [step for result in results for step in result.steps or [result] if step.verdict == "checked"]:
        assert step.instances >= 1
        assert step.twin is None or step.twin["verdict"] == "refuted" or "too loose to test" in step.reason
