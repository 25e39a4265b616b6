"""A JSON array that is written as it is made."""

import json
from collections.abc import Iterable, Iterator


def array(entries: Iterable[object]) -> Iterator[str]:
    """An entry a line. All that is not ASCII is escaped, so any terminal or encoding will do."""
    encode = json.JSONEncoder(check_circular=False).encode
    separator = "\n"
    yield "["
    for entry in entries:
        yield separator + encode(entry)
        separator = ",\n"
    yield "]\n" if separator == "\n" else "\n]\n"
