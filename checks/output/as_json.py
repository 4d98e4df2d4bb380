"""The one JSON document that a command prints with --json."""

import json
from collections.abc import Iterable
from typing import Any

from lemmata.checks.results import VERSION


def print_document(entries: Iterable[dict[str, Any]]) -> None:
    lines = ",\n".join(f"  {json.dumps(entry)}" for entry in entries)
    print(f'{{"version": {VERSION}, "results": [\n{lines}\n]}}')
