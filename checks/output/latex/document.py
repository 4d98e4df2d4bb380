"""A whole LaTeX file: a fragment to input, or a document that compiles by itself."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from typing import Any

from lemmata.checks.cross_validation.suite import CrossCheck
from lemmata.checks.output.latex.environments import HEADINGS, Arguments, certified, environment, kind
from lemmata.checks.output.latex.tables import table
from lemmata.checks.results import Result
from lemmata.checks.runner.pool import Pool
from lemmata.checks.runner.requests import Task
from lemmata.checks.runner.run import results
from lemmata.checks.runner.targets import Job, Target, jobs_for
from lemmata.numerics.errors import InputError
from lemmata.theorems.catalogue import paper_tables
from lemmata.theorems.claim import Claim
from lemmata.theorems.claim_files import Unreadable
from lemmata.theorems.derivation import Derivation

VERSION = 1
_HEAD = f"% Written by lemmata, format version {VERSION}. It needs the packages amsmath and amssymb."
Entry = tuple[Claim | Derivation | Unreadable, Result | None]
_PREAMBLE = r"""\documentclass{article}
\usepackage{amsmath,amssymb,amsthm}
% The default encoding has no underscore, and draws a rule that cannot be searched or copied.
\DeclareTextCommand{\textunderscore}{OT1}{{\usefont{OT1}{cmtt}{m}{n}\char95}}
\begin{document}"""
_NOTATION = r"""\noindent Here $\Delta_K$ is the set of distributions on $K$ points, and $\Delta^{\circ}_K$ of those
with no zero. A size that has no range is any positive integer. An operation on arrays goes entry by entry, as $\odot$
stresses, and a sum with no index takes every entry. $\operatorname{xlogy}(x, y)$ is $x \ln y$, and $0$ at $x = 0$."""


def latex(
    *targets: Target,
    standalone: bool = False,
    check: bool = True,
    proofs: bool = True,
    timeout: float = 10,
    jobs: int | None = None,
) -> str:
    """Each claim of the targets, which are as for `check`, in an environment that gives its verdict.

    With `check=False` nothing is run, and every claim is set as not checked.
    """
    entries = checked_entries(jobs_for(targets), check, timeout, jobs)
    return document(entries, standalone, catalogue_tables(targets), arguments(entries, timeout) if proofs else {})


def latex_constants(*targets: Target, constant: str = "c", digits: int = 4, timeout: float = 60) -> str:
    """A command for the best `constant` of each claim that declares it. With no target, the catalogue's constants."""
    from lemmata.checks.output.latex.macros import constant_macros, constant_questions

    macros, _ = constant_macros(constant_questions(targets, constant), digits, timeout)
    return document([], False, [macros])


def latex_table(
    formula: Any, at: Mapping[Any, Any], *, digits: int = 4, rounding: str = "up", standalone: bool = False
) -> str:
    """A table of certified values. `at` gives each name a value or a list; one or two names have lists.

    Round "up" for an upper bound and "down" for a lower one, and the bound stays true.
    """
    return document([], standalone, [table(formula, at, digits, rounding)])


def checked_entries(
    jobs: Sequence[Job],
    check: bool,
    timeout: float,
    workers: int | None,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> list[Entry]:
    """Cross-checks test code, and are no statements."""
    todo = [job for job in jobs if not isinstance(job, CrossCheck)]
    if all(isinstance(job, Unreadable) for job in todo):
        raise InputError(
            next((job.reason for job in todo if isinstance(job, Unreadable)), "there is no claim to typeset")
        )
    wanted = [job for job in todo if check or isinstance(job, Unreadable) or (isinstance(job, Claim) and job.stated)]
    finished: dict[int, Result] = {}
    with closing(results(wanted, timeout, workers, "auto")) as stream:
        for job, result in zip(wanted, stream):
            finished[id(job)] = result
            progress(len(finished), len(wanted))
    for job in todo:
        if isinstance(job, Derivation) and not check:
            job.claims()  # With no result to say so, a step that cannot be read must not be left out silently.
    return [(job, finished.get(id(job))) for job in todo]


def arguments(entries: Sequence[Entry], timeout: float) -> dict[str, list[str]]:
    """The paragraphs of each proof, by its statement. One that cannot be written in time is left out."""
    paragraphs = {}
    with closing(Pool()) as pool:
        for proved in (part for _, result in entries if result for part in certified(result)):
            answer = pool.run(Task("output.latex.arguments", "typeset_argument", (proved.certificate,)), timeout)
            if isinstance(answer, Result) and answer.explanation:
                paragraphs[proved.statement] = answer.explanation
    return paragraphs


def catalogue_tables(targets: Sequence[Target]) -> list[str]:
    """A paper's tables come with the whole paper."""
    return [table(formula, at, 4, "up") for paper, formula, at in paper_tables() if not targets or paper in targets]


def document(
    entries: Sequence[Entry], standalone: bool, tables: Sequence[str] = (), proofs: Arguments | None = None
) -> str:
    used: Counter[str] = Counter()
    parts = []
    for job, result in entries:
        stem = "lemmata:" + re.sub(r"[^A-Za-z0-9.:-]+", "-", job.name).strip("-")[:80]
        used[stem] += 1
        label = stem if used[stem] == 1 else f"{stem}+{used[stem]}"
        parts.append(environment(job, result, label, proofs or {}))
    declarations = [
        f"\\ifcsname lemmata{name}\\endcsname\\else\\newtheorem{{lemmata{name}}}{{{heading}}}\\fi"
        for name, heading in HEADINGS.items()
        if any(kind(result) == name for _, result in entries)
    ]
    if any(re.search(r"\\in (\\Delta|\(\\Delta)|\\odot|\\sum |xlogy", part) for part in parts):
        parts.insert(0, _NOTATION)
    body = [*filter(None, ["\n".join(declarations)]), *parts, *tables]
    return "\n\n".join([f"{_HEAD}\n{_PREAMBLE}", *body, "\\end{document}"] if standalone else [_HEAD, *body]) + "\n"
