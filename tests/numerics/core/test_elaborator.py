import lemmata


def test_deeply_nested_definitions_do_not_overflow_the_stack():
    at = {"a0": "0"} | {f"a{k + 1}": f"a{k}" + " + 1" * 900 for k in range(20)}
    assert lemmata.evaluate("a20", at=at).exact == "18000"
