"""Finds values in a site's JSON by key alone, since their nesting and spelling both vary."""

import json
from collections import deque
from collections.abc import Iterator
from typing import Any, TypeVar

T = TypeVar("T")


def decode(text: str | bytes) -> Any:
    """None for what is not JSON."""
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


def find(document: Any, kind: type[T], *keys: str) -> T | None:
    """The outermost `kind` under the first of these snake_case keys that has one."""
    found = (value for key in keys for value in _values(document, key.replace("_", "")))
    return next((value for value in found if type(value) is kind and value != ""), None)


def objects(document: Any) -> Iterator[dict[str, Any]]:
    """Each object in the document, the outermost first."""
    return (part for part in parts(document) if isinstance(part, dict))


def parts(document: Any) -> Iterator[Any]:
    """The document and each value in it, the outermost first."""
    pending = deque([document])
    while pending:
        yield (part := pending.popleft())
        if isinstance(part, dict | list):
            pending.extend(part.values() if isinstance(part, dict) else part)


def _values(document: Any, key: str) -> Iterator[Any]:
    for part in objects(document):
        yield from (part[name] for name in part if name.replace("_", "").lower() == key)
