"""JSON text for any of our values, structs and paths included."""

import json
from functools import partial
from typing import Any

import msgspec

to_builtins = partial(msgspec.to_builtins, enc_hook=str)


def to_json(value: Any, indent: int | None = None) -> str:
    """ASCII only, so that no control character from outside text can reach a terminal.

    `json`, unlike `msgspec`, takes the lone surrogates in JavaScript strings and file names.
    """
    separators = (",", ": " if indent else ":")
    return json.dumps(value, default=to_builtins, indent=indent, separators=separators)
