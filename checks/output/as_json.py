"""The one JSON document that a command prints with --json."""

import json
from collections.abc import Iterable
from typing import Any

from lemmata.checks.results import VERSION


def print_document(entries: Iterable[dict[str, Any]], **facts: Any) -> None:
    """`facts` are about the whole run; one that is None is left out."""
    more = "".join(f'"{key}": {json.dumps(value)}, ' for key, value in facts.items() if value is not None)
    lines = ",\n".join(f"  {json.dumps(entry)}" for entry in entries)
    print(f'{{"version": {VERSION}, {more}"results": [\n{lines}\n]}}')
