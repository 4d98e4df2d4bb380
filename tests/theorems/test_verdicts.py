"""A verdict is its string to whoever gets one."""

import copy
import json
import pickle

import pytest

from lemmata import Claim, Result
from lemmata.theorems.verdicts import Verdict


@pytest.mark.parametrize("verdict", Verdict)
def test_a_verdict_is_its_string(verdict):
    text = verdict.name.lower().replace("_", "-")
    assert verdict == text and {text: 1}[verdict] and text in {verdict}
    for show in (str, repr, json.dumps, "{:<16}".format):
        assert show(verdict) == show(text)
    assert b"lemmata" not in pickle.dumps(verdict)
    assert pickle.loads(pickle.dumps(verdict)) == copy.deepcopy(verdict) == text


def test_what_is_saved_holds_plain_strings():
    assert type(Result(id="", verdict=Verdict.PROVED, statement="", reason="").to_dict()["verdict"]) is str
    assert type(Claim("1 < 2", expect=Verdict.PROVED).to_dict()["expect"]) is str
    assert Result(id="", verdict="proved", statement="", reason="", expect="checked").as_expected
