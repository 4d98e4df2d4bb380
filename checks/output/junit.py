"""Results as JUnit XML, which most CI services display."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from lemmata.checks.inferred.coverage import nothing_was_read
from lemmata.checks.output.failures import failure_lines, finding_of, place_of
from lemmata.checks.results import Result, exit_status
from lemmata.numerics.files import write_text
from lemmata.theorems.verdicts import Verdict

_NOT_XML = re.compile("[^\t\n\x20-\x7e\xa0-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")
_OUTCOMES = {1: "failure", 2: "error", 3: "failure"}
_TOTALS = {"failures": "failure", "errors": "error", "skipped": "skipped"}


def save_junit(
    results: Iterable[Result], path: str | PathLike[str], *, strict: bool = False, unfinished: int = 0
) -> None:
    """A test case for each result. It fails exactly if it would keep `lemmata check` from exiting with 0.

    `unfinished` counts the claims that an interrupted run did not reach, so that such a run cannot look like a pass.
    Nor can one in which no step was read.
    """
    results = list(results)
    if nothing_was_read(results) and not unfinished:
        results.append(Result(id="coverage", verdict=Verdict.UNDECIDED, statement="", reason="no step was read"))
    if unfinished:
        reason = f"the run was interrupted, and {unfinished} of its claims had no verdict yet"
        results.append(Result(id="interrupted", verdict=Verdict.ERROR, statement="", reason=reason))
    root, suites = Element("testsuites", name="lemmata"), dict[str, Element]()
    taken: dict[tuple[str, str], int] = {}
    for result in results:
        file, line = place_of(result)
        group = file or "lemmata"
        if group not in suites:
            suites[group] = SubElement(root, "testsuite", name=group)
        # Some services show only one of two cases that share a name.
        taken[group, result.id] = copies = taken.get((group, result.id), 0) + 1
        name = f"{result.id} ({copies})" if copies > 1 else result.id
        case = SubElement(suites[group], "testcase", name=name, classname=group, time=f"{result.seconds:.3f}")
        case.attrib |= {"file": file, "line": str(line)} if file else {}
        _describe(case, result, strict)
    for element in (root, *root):
        cases = list(element.iter("testcase"))
        element.attrib |= {total: str(len(list(element.iter(tag)))) for total, tag in _TOTALS.items()}
        element.attrib |= {"tests": str(len(cases)), "time": f"{sum(float(case.attrib['time']) for case in cases):.3f}"}
    indent(root)
    text = _NOT_XML.sub("\ufffd", tostring(root, encoding="unicode"))
    write_text(Path(path), f'<?xml version="1.0" encoding="utf-8"?>\n{text}\n')


def _describe(case: Element, result: Result, strict: bool) -> None:
    SubElement(SubElement(case, "properties"), "property", name="verdict", value=result.verdict)
    if status := exit_status([result], strict):
        witness = [f"witness: {json.dumps(result.witness, ensure_ascii=False)}"] if result.witness else []
        outcome = SubElement(case, _OUTCOMES[status], type=result.verdict, message=finding_of(result))
        outcome.text = "\n".join([*failure_lines(result, strict), result.statement, *witness])
    elif result.verdict in (Verdict.STATED, Verdict.UNREAD):
        SubElement(case, "skipped", message=finding_of(result))
    else:
        SubElement(case, "system-out").text = f"{result.statement}\n{finding_of(result)}"
