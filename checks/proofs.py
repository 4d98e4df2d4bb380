"""Prove one claim, check certificates, and save them. All the heavy work is in a worker process."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lemmata.checks.overwriting import CERTIFICATE, require_replaceable
from lemmata.checks.results import Result
from lemmata.checks.runner.pool import Pool, require_timeout
from lemmata.checks.runner.requests import Task, Typed
from lemmata.checks.runner.true_range_task import with_true_range
from lemmata.numerics.errors import InputError
from lemmata.numerics.files import read_text, write_text
from lemmata.theorems.verdicts import Verdict

if TYPE_CHECKING:
    from lemmata.theorems.claim import Claim

_LONGEST_FILE_NAME = 120


def prove(
    claim: Claim | Any,
    for_: Any = (),
    *,
    given: Any = (),
    let: str | Sequence[str] = (),
    have: Any = (),
    using: Any = (),
    timeout: float = 10,
) -> Result:
    """The verdict on one claim, given as a Claim or by the same arguments. A proof comes with its `certificate`."""
    from lemmata.theorems.claim import Claim
    from lemmata.theorems.typed import as_claim

    if isinstance(claim, Claim) and (for_ or given or let or have or using):
        raise InputError("a Claim has its own ranges, conditions and definitions, and its own hints")
    claim = claim if isinstance(claim, Claim) else as_claim(claim, for_, given, let, have, using)
    if claim.using or claim.proof:
        from lemmata.checks.runner.run import check

        return check(claim, timeout=timeout)[0]
    return verdict_from_worker(claim, claim.name, claim.statement, timeout)


def verdict_from_worker(claim: Claim | Typed, name: str, statement: str, timeout: float) -> Result:
    require_timeout(timeout)
    with closing(Pool()) as pool:
        result = pool.result(claim, timeout, Result(id=name, verdict="", statement=statement, reason=""))
        return with_true_range(result, claim, pool, timeout)


def verdict_using(typed: Typed, using: Sequence[str], timeout: float) -> Result:
    """Lemmas are looked up in this process, so it reads the claim too."""
    try:
        return prove(
            typed.holds, typed.for_, given=typed.given, let=typed.let, have=typed.have, using=using, timeout=timeout
        )
    except InputError as error:
        return Result(id=typed.holds, verdict=Verdict.ERROR, statement=typed.holds, reason=str(error))


def verify(*certificates: Mapping[str, Any] | str | PathLike[str], timeout: float = 60) -> list[Result]:
    """`proved` or `error` for each certificate or file of one, from the kernel alone in a fresh process."""
    require_timeout(timeout)
    with closing(Pool()) as pool:
        return [_verified(certificate, pool, timeout) for certificate in certificates]


def _verified(source: Mapping[str, Any] | str | PathLike[str], pool: Pool, timeout: float) -> Result:
    name = str(source.get("id", "certificate")) if isinstance(source, Mapping) else str(source)
    failure = Result(id=name, verdict=Verdict.ERROR, statement="", reason="")
    try:
        certificate = dict(source) if isinstance(source, Mapping) else _loaded(Path(source))
    except InputError as error:
        return replace(failure, reason=str(error))
    result = pool.result(Task("runner.verification", "verdict_on", (certificate, name)), timeout, failure)
    return result if result.verdict == Verdict.PROVED else replace(result, verdict=Verdict.ERROR)


def _loaded(path: Path) -> Any:
    text = read_text(path)
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise InputError(f"{path}:{error.lineno}: not JSON: {error.msg}") from None
    except (RecursionError, ValueError):
        raise InputError(f"{path}: not a certificate: it is nested too deeply, or holds too long a number") from None


class CertificateFolder:
    """Writes ID.json for each proof. An id is made safe as a file name, and no two proofs share a file."""

    def __init__(self, folder: str, force: bool, ids: Iterable[str] = ()) -> None:
        """A file in the way of one of the `ids`, or of their steps, is refused now, and any other when it is met."""
        self.folder, self.force, self._taken = Path(folder), force, set[str]()
        planned = {self._new_name(claim_id) for claim_id in ids}
        self._taken.clear()
        for path in sorted(self.folder.glob("*.json")):
            if path.stem in planned or re.sub(r"\.(step-\d+|conclusion)$", "", path.stem) in planned:
                require_replaceable(path, CERTIFICATE, force)
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"{folder}: cannot be made a folder for certificates: {error.strerror}") from None

    def save(self, result: Result) -> None:
        """Where the whole has no certificate, its proved steps have."""
        if result.certificate is None:
            for part in (*(result.steps or ()), *filter(None, [result.conclusion])):
                self.save(part)
            return
        path = self.folder / f"{self._new_name(result.id)}.json"
        require_replaceable(path, CERTIFICATE, self.force)
        document = result.certificate | {"id": result.id}
        rows = [f"{json.dumps(key)}: {_listed(value)}" for key, value in document.items()]
        write_text(path, "{" + ",\n".join(rows) + "}\n")

    def _new_name(self, claim_id: str) -> str:
        safe = re.sub(r"[^\w.:+=-]+", "_", claim_id).lstrip(".")
        stem = name = safe.encode()[:_LONGEST_FILE_NAME].decode(errors="ignore") or "_"
        copies = 1
        while name.lower() in self._taken:
            name = f"{stem}-{(copies := copies + 1)}"
        self._taken.add(name.lower())
        return name


def _listed(value: Any) -> str:
    """One line for each term and each step."""
    if isinstance(value, list) and value:
        return "[\n  " + ",\n  ".join(map(json.dumps, value)) + "]"
    return json.dumps(value)
