"""What jobs have proven about a site's page and traffic, kept so that the next job starts there.

Every entry is only a first guess: whoever uses one checks it again, and replaces it if it fails.
"""

from contextlib import suppress
from typing import TypeVar

import msgspec

from oracle_tui import locations
from oracle_tui.files import private_dir, write_atomically

T = TypeVar("T")


class Learned:
    """One site's entries, in `learned/` of the state folder. Only the worker writes them."""

    def __init__(self, host: str) -> None:
        self.path = locations.state_dir() / "learned" / f"{host}.json"

    def get(self, name: str, shape: type[T]) -> T | None:
        """The entry, or None if there is none of this shape."""
        try:
            return msgspec.convert(self._entries()[name], shape)
        except (KeyError, msgspec.ValidationError):
            return None

    def put(self, name: str, value: object) -> None:
        """Save an entry, or with None forget it. A full disk only costs the next job some time."""
        entries, value = self._entries(), msgspec.json.decode(msgspec.json.encode(value))
        if entries.get(name) == value:
            return
        entries = {key: it for key, it in (entries | {name: value}).items() if it is not None}
        with suppress(OSError):
            private_dir(self.path.parent)
            write_atomically(self.path, msgspec.json.format(msgspec.json.encode(entries)))

    def _entries(self) -> dict[str, object]:
        try:
            return msgspec.json.decode(self.path.read_bytes(), type=dict[str, object])
        except (OSError, msgspec.DecodeError):
            return {}
