"""A JSON array that is written as it is made."""

import json
from collections.abc import Iterable, Iterator


def array(entries: Iterable[object], *, one_line: bool = False) -> Iterator[str]:
    """An entry a line. All that is not ASCII is escaped, so any terminal or encoding will do."""
    encode = json.JSONEncoder(check_circular=False).encode
    margin, comma = ("", ", ") if one_line else ("\n", ",\n")
    separator = margin
    yield "["
    for entry in entries:
        yield separator + encode(entry)
        separator = comma
    yield margin + "]" if separator == comma else "]"
