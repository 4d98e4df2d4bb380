import pytest

from lemmata.theorems.unmarked.facts import Kind
from lemmata.theorems.unmarked.forms import shown
from lemmata.theorems.unmarked.reading import read_manuscript


class LastStep:
    """What is known at the last step of a manuscript. Nothing is proved."""

    def __init__(self, path):
        self.step = read_manuscript(path, everything=True)[-1].steps[-1]
        self.facts = {shown(fact.condition): fact for fact in self.step.scope.facts if fact.kind is not Kind.USE}
        self.cited = {shown(fact.condition): fact for fact in self.step.cited}

    def doubts(self, symbol):
        return any(doubt.bears_on([symbol]) for doubt in self.step.scope.doubts)


@pytest.fixture
def read(tmp_path):
    def read(text, suffix=".tex"):
        path = tmp_path / f"paper{suffix}"
        path.write_text(text.replace("STEP", r"$$u \le v$$"), encoding="utf-8")
        return LastStep(path)

    return read


@pytest.fixture
def read_proof(read):
    def read_proof(statement="", proof="We have STEP", before=""):
        return read(rf"{before} \begin{{theorem}} {statement} \end{{theorem}} \begin{{proof}} {proof} \end{{proof}}")

    return read_proof
