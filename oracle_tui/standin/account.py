"""The one account of a site, and its session token."""

import secrets
import time

from msgspec import Struct, field

EMAIL = "demo@example.com"
GRACE_SECONDS = 2  # For requests that were already on their way when the token was replaced.


def _new_token() -> str:
    return secrets.token_hex(24)


class Account(Struct):
    token: str = field(default_factory=_new_token)
    bearer: str = field(default_factory=_new_token)
    replaced_at: dict[str, float] = {}

    def accepts(self, token: str) -> bool:
        in_grace = time.time() < self.replaced_at.get(token, 0) + GRACE_SECONDS
        return token == self.token or in_grace

    def rotate(self) -> None:
        self.replaced_at[self.token] = time.time()
        self.token = _new_token()
