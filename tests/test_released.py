"""What release 0.1.0 offered is still offered, and what it wrote still opens."""

import inspect
import json
import re
from functools import reduce
from pathlib import Path

import pytest
import typer

import lemmata
from lemmata.checks import commands
from lemmata.checks.cli import run
from lemmata.checks.output.report.experiments import experiments_in

RELEASED = Path(__file__).parent / "cases" / "released"


def stored(name):
    return json.loads((RELEASED / name).read_text())


def is_offered(entry):
    """An entry is `lemmata command --option`, `name.attribute`, `name(keyword)` or `name(place: argument)`."""
    if entry.startswith("lemmata "):
        _, command, option = entry.split()
        parameters = typer.main.get_command(commands.app).commands[command].params
        return option in ("--help", *[name for parameter in parameters for name in parameter.opts])
    path, place, argument = re.fullmatch(r"([\w.]+)(?:\((?:(\d+): )?(\w+)\))?", entry).groups()
    *parents, name = path.split(".")
    owner = reduce(getattr, parents, lemmata)
    if not argument:
        return hasattr(owner, name) or name in getattr(owner, "__dataclass_fields__", ())
    parameters = list(inspect.signature(getattr(owner, name)).parameters)
    return parameters[int(place) :][:1] == [argument] if place else argument in parameters


def test_every_name_argument_and_option_remains():
    assert run(["--help"]) == 0  # This loads the commands.
    assert [entry for entry in stored("surface.json") if not is_offered(entry)] == []
    assert not any(map(is_offered, ["lemmata check --fast", "Claim.holdz", "prove(1: claim)", "prove(speed)"]))


def test_the_catalogue_expects_no_less():
    """`make check` holds each claim to what it expects."""
    expected = {claim.name: claim.expect for claim in lemmata.catalogue()}
    for name, verdict in stored("verdicts.json").items():
        if not name.startswith("cross."):
            assert expected[name] == verdict or (verdict, expected[name]) == ("checked", "proved"), name


@pytest.mark.parametrize("path", sorted((RELEASED / "certificates").iterdir()), ids=lambda path: path.stem)
def test_a_certificate_verifies(path):
    assert [result.verdict for result in lemmata.verify(path)] == ["proved"]


def test_a_claim_file_opens_whole():
    claims = lemmata.load_claims(RELEASED / "claims.toml")
    assert len(claims) == (RELEASED / "claims.toml").read_text().count("[[claim]]")
    assert all(claim.stated or claim.meaning.steps for claim in claims)


def test_the_same_seed_gives_the_same_vectors(tmp_path):
    old = stored("vectors.json")
    lemmata.export_vectors(old["formula"], old["for"], tmp_path / "new.json", count=len(old["vectors"]))
    assert json.loads((tmp_path / "new.json").read_text()) == old


def test_an_experiment_opens(cases):
    (experiment,) = experiments_in([cases / "written" / "wilks"])
    assert experiment.results
