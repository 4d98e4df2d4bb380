import json
import math
import subprocess
import sys
from functools import partial

import numpy as np
import pytest

import lemmata
from lemmata import Claim, InputError, UndecidedError, assert_matches
from lemmata.checks.cli import run

audit = partial(lemmata.audit, effort=0.06)
SOFTPLUS = "log(1 + exp(x))", "x in [-700, 700]"
CROSS_ENTROPY = "log(sum(exp(z))) - z[y]", ["z in [-1000, 1000]^K", "y in 1..K"]


def kinds(result):
    return [fault["kind"] for fault in result.faults]


def cut_softplus(x):
    return x if x > 20 else np.logaddexp(0, x)


def cross_entropy(z, y, dim=-1):
    assert (y.dtype, dim) == (np.int64, 0)
    return lemmata.fast.cross_entropy(np.moveaxis(z, dim, -1), y)


def softmax(z, axis=-1, shift_axis=-1):
    weights = np.exp(z - z.max(axis=shift_axis, keepdims=True))
    return weights / weights.sum(axis=axis, keepdims=True)


def test_a_failure_tells_all_and_its_test_line_fails_again():
    with pytest.raises(AssertionError) as raised:
        assert_matches(cut_softplus, *SOFTPLUS, effort=0.2)
    rows = dict(line.split(None, 1) for line in str(raised.value).splitlines()[3:9])
    assert (rows["input"], rows["returned"], rows["true"]) == ("x = 21.0", "21.0", "21.000000000758256")
    assert "5 of 16 digits lost" in rows["error"] and rows["region"].startswith("x from 20 to 29.")
    assert rows["test"] == 'assert_matches(cut_softplus, "log(1 + exp(x))", "x in [-700, 700]", at={"x": 21.0})'
    with pytest.raises(AssertionError, match=r"21\.000000000758256"):
        assert_matches(cut_softplus, "log(1 + exp(x))", "x in [-700, 700]", at={"x": 21.0})


def test_a_pass_gives_the_worst_error_and_repeats():
    first, second = (audit(np.expm1, "exp(x) - 1", "x in [-5, 5]").to_dict() for _ in range(2))
    assert first["verdict"] == "checked" and 0.3 < first["worst"]["ulps"] < 2
    assert first | {"seconds": 0} == second | {"seconds": 0}


def test_ill_conditioning_is_shown_but_only_strict_ulps_accuse_it():
    case = (lambda x: np.sin(np.pi * x)), "sin(pi*x)", "x in [0, 4]"
    fair = audit(*case)
    assert (
        fair.verdict == "checked" and fair.counts["explained"] and fair.worst["ulps"] > 1e10 > 2 > fair.worst["excess"]
    )
    assert kinds(audit(*case, ulps=1000)) == ["inaccurate"]


@pytest.mark.parametrize(
    ("options", "verdict"),
    [
        ({"rtol": 1e-9}, "checked"),
        ({"rtol": 1e-11}, "refuted"),
        ({"atol": 1e-8}, "checked"),
        ({"atol": 1e-10}, "refuted"),
        ({"waive": "20 < x < 35"}, "checked"),
        ({"waive": "20 < x < 25"}, "refuted"),
        ({"waive": "sqrt(-x) > 1"}, "refuted"),
        ({"given": "x < 20"}, "checked"),
        ({"dtype": np.float32}, "checked"),
    ],
)
def test_tolerances_and_waivers_excuse_what_they_cover_only(options, verdict):
    assert audit(cut_softplus, *SOFTPLUS, **options).verdict == verdict


@pytest.mark.parametrize(
    ("function", "formula", "kind"),
    [
        (lambda x: math.nan if x == 0.5 else x, "x", "nan"),
        (lambda x: x + 1j * (x == 0.5), "x", "nan"),
        (lambda x: math.inf if x == 0.5 else x, "x", "infinite"),
        (lambda x: -1e-300 if x == 0.5 else (x - 0.5) ** 2, "(x - 1/2)^2", "impossible"),
        (lambda x: 0 / int(x != 0.5) + x, "x", "exception"),
        (lambda x: sys.exit() if x == 0.5 else x, "x", "exception"),
    ],
)
def test_what_is_no_possible_value_is_reported_whatever_the_tolerance(function, formula, kind):
    result = audit(function, formula, "x in [0, 1]", atol=1)
    assert (kinds(result), result.witness) == ([kind], {"x": "0.5"})


def test_infinity_is_right_where_the_true_value_is_or_overflows():
    assert audit(np.exp, "exp(x)", "x in reals", dtype="float16").verdict == "checked"
    at = {"p": [0.5, 0.5], "q": [1, 0]}
    assert audit(lemmata.fast.kl, "kl", at=at).verdict == "checked"
    assert kinds(audit(lambda p, q: 1e300, "kl", at=at)) == ["infinite"]


def test_inputs_keep_to_the_exact_domain():
    seen = []
    audit(lambda x, y: seen.append((x, y)) or x, "x", ["x in [-1/E, 0)", "y in (x, 1/10]"], given="y != 0", effort=0.2)
    assert min(x for x, _ in seen) == math.nextafter(-math.exp(-1), 0) and max(y for _, y in seen) < 0.1
    assert all(x < 0 and x < y != 0 for x, y in seen)


def test_a_bound_may_not_cross_by_one_ulp_and_its_tolerance_is_for_the_safe_side():
    def raised(x, by=1e-12):
        return np.exp(x) * (1 + by)

    case = "exp(x)", "x in [-5, 5]"
    assert kinds(audit(np.exp, *case, side="upper", rtol=0.1)) == ["unsafe"]
    assert (
        audit(raised, *case, side="upper").verdict
        == audit(raised, *case, side="upper", rtol=1e-11).verdict
        == "checked"
    )
    assert kinds(audit(raised, *case, side="upper", rtol=1e-13)) == ["unstable"]
    assert kinds(audit(raised, *case, side="lower")) == ["unsafe"]
    assert audit(lambda x: x, "log(1 + x)", "x >= 0", side="upper").verdict == "checked"
    # The gap is x²/2, far below the smallest float.
    assert kinds(audit(lambda x: x, "log(1 + x)", "x >= 0", side="lower", at={"x": 1e-300})) == ["unsafe"]


def test_a_call_passes_keywords_and_indices_from_zero():
    assert audit(cross_entropy, *CROSS_ENTROPY, call="loss(z, y, dim=0)").verdict == "checked"
    assert audit(cross_entropy, *CROSS_ENTROPY, call="loss(y=y, z=z, dim=0)", batch_axis=1).verdict == "checked"
    assert audit(lambda z, y: z[y - 1], "z[y]", CROSS_ENTROPY[1], call="f(z, y + 1)").verdict == "checked"
    assert audit(lambda n: n / 2, "n/2", "n in 1..9").verdict == "checked"
    assert audit(np.sort, "min(lambda)", "lambda in reals^3", call="sort(lambda)[0]").verdict == "checked"


def test_every_entry_of_an_array_is_judged():
    result = audit(lambda z: z * [1, 1 + 1e-12], "z", "z in [1, inf)^2", given="z < 2")
    assert result.faults[0]["entry"] == "[1]" and result.witness == {"z": ["1.0", "1.0"]}


def test_a_threshold_in_the_code_is_tried_inside_a_distribution():
    result = audit(lambda p: p[0] + 1e-10 * (abs(p[0] - 0.37) < 1e-9), "p[1]", "p in simplex")
    assert float(result.witness["p"][0]) == pytest.approx(0.37)


def test_long_vectors_are_judged_fairly_too():
    case = "sum(x*y)", "x, y in [-1, 1]^60"
    assert audit(np.dot, *case, dtype="float32").verdict == "checked"
    assert audit(lambda x, y: x[1:] @ y[1:], *case, dtype="float32").verdict == "refuted"


def test_batches_show_what_single_rows_hide():
    case = "softmax(z)", "z in [-1000, 1000]^K"
    global_shift = partial(softmax, shift_axis=None)
    assert audit(global_shift, *case).verdict == audit(softmax, *case, batch_axis=0).verdict == "checked"
    result = audit(global_shift, *case, batch_axis=0, effort=0.1)
    assert len(result.witness["z"]) == 2 and "in a batch" in result.reason
    assert audit(global_shift, *case, batch_axis=0, at=result.witness).verdict == "refuted"
    assert audit(partial(softmax, axis=None), *case, batch_axis=True).verdict == "refuted"


def test_a_batch_shares_a_number_that_the_function_takes_only_once():
    result = audit(lambda z, t: z * float(t), "t*z", ["z in [-9, 9]^K", "t in [1, 2]"], batch_axis=0)
    assert result.verdict == "checked" and "shared t" in str(result)


def test_a_catalogue_entry_or_a_claim_may_stand_for_the_formula():
    def hoeffding(n, delta):
        return math.sqrt(-math.log(delta) / (2 * n))

    ranges = ["m in [1, 1000] integer", "d in (0, 2]"]
    assert audit(hoeffding, "classic.hoeffding", ranges).verdict == "checked"
    assert audit(lambda t: t * t / 2, "disgen.J").verdict == "refuted"
    assert audit(np.expm1, Claim("x <= exp(x) - 1", "x in [0, 1]")).verdict == "checked"
    assert audit(lambda d, nu: lemmata.fast.g(d, nu) * (1 + 1e-12), "pacman.g", at={"delta": 0.5, "nu": 2}).faults


def test_an_undefined_formula_is_an_error_at_its_point():
    result = audit(np.log, "log(x)", "x in [0, 1]")
    assert (result.verdict, result.witness) == ("error", {"x": "0.0"})
    with pytest.raises(InputError, match="logarithm of zero"):
        assert_matches(np.log, "log(x)", "x in [0, 1]")


def test_an_audit_never_passes_on_no_evidence():
    with pytest.raises(UndecidedError, match="no input was judged"):
        assert_matches(np.exp, "exp(x)", "x in [0, 1]", given="x > 2", effort=0.02)


@pytest.mark.skipif(sys.platform == "win32", reason="needs the alarm signal")
def test_a_call_that_hangs_is_interrupted_and_named():
    def hang(x):
        while x == 1:
            pass
        return x

    result = audit(hang, "x", "x in [0, 1]", timeout=0.2, at={"x": 1})
    assert result.verdict == "undecided" and "time ran out" in result.reason


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"function": np.add}, "add takes 2 arguments"),
        ({"function": lambda x, y: x}, "missing a required argument: 'y'"),
        ({"function": lambda x: [x, x]}, r"shape \(2,\)"),
        ({"function": lambda x: None}, "returned None"),
        ({"function": lambda x: "1"}, "not a number"),
        ({"function": 3}, "must be a function"),
        ({"function": "numpy:pi"}, "not a function"),
        ({"function": "numpy:exq"}, "numpy has no 'exq'"),
        ({"function": "no_such_module:f"}, "no module 'no_such_module'"),
        ({"against": "exp(y)"}, "'y' is not declared"),
        ({"against": "pacman.thm-4.1"}, "no right side"),
        ({"against": "pacman.g"}, r"takes \(delta, nu\)"),
        ({"for_": "x in (1, 0)"}, "domain is empty"),
        ({"for_": "x in reals^5000"}, "past the limit"),
        ({"call": "f(__import__('os').getcwd())"}, "is not a variable, a literal"),
        ({"call": "f(y)"}, "y is not a declared variable"),
        ({"call": "f(1)"}, "does not pass x"),
        ({"call": "f(x"}, "must read like"),
        ({"dtype": "float8"}, "the dtype is"),
        ({"dtype": "bfloat16", "array": "numpy"}, "needs torch"),
        ({"side": "uper"}, "did you mean 'upper'"),
        ({"rtol": -1}, "rtol must be"),
        ({"at": {"x": 2}}, "outside its range"),
        ({"at": {}}, "x has no value"),
        ({"plot": "error.bmp"}, "a plot is written as"),
        ({"against": "entropy", "for_": "p in simplex", "at": {"p": [0.5, 0.6]}}, "sums to 1.1"),
    ],
)
def test_bad_input_names_its_cause(options, message):
    with pytest.raises(InputError, match=message):
        audit(**{"function": np.exp, "against": "exp(x)", "for_": "x in [0, 1]"} | options)


def test_the_command_finds_a_module_in_the_working_folder(tmp_path, monkeypatch, capsys):
    (tmp_path / "my_losses.py").write_text("import math\ndef f(x):\n    print(x)\n    return math.log(1 + x)\n")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    command = ["audit", "my_losses:f", "--against", "log(1 + x)", "--for", "x in [0, 1]", "--effort", "0.05"]
    assert run([*command, "--json", "--plot", "error.svg"]) == 1
    (result,) = json.loads(capsys.readouterr().out)["results"]
    assert result["verdict"] == "refuted" and 0 < float(result["witness"]["x"]) < 1e-9
    assert "unstable" in (tmp_path / "error.svg").read_text()
    assert run([*command, "--atol", "1e-15"]) == 0
    assert capsys.readouterr().out.startswith("checked")
    assert run(["audit", "numpy:log1p", "--batch-axis", *command[2:]]) == 0
    assert run([*command, "--for", "y > 0"]) == 2
    assert "declare 2 arguments" in capsys.readouterr().err


def test_numpy_code_is_audited_without_torch_or_a_plugin():
    code = (
        "import sys, lemmata, math\n"
        "lemmata.assert_matches(math.exp, 'exp(x)', 'x in [0, 1]', effort=0.01)\n"
        "assert not {'torch', 'hypothesis', 'pytest', 'matplotlib'} & set(sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
