"""The worker's one door to the sites."""

from collections.abc import Mapping

from oracle_tui.providers.contract import Account, Artifact, Check, Errand
from oracle_tui.providers.sign_ins import Cookie


class Desk:
    def use_environment(self, environment: Mapping[str, str]) -> None: ...
    async def warm_up(self) -> None: ...
    async def ask(self, errand: Errand) -> list[Artifact]:
        raise NotImplementedError

    async def stop(self, errand: Errand) -> None: ...
    async def release(self, job_id: str) -> None: ...
    async def show(self, errand: Errand) -> None: ...
    async def sign_in(self, provider: str, cookies: list[Cookie]) -> Account:
        raise NotImplementedError

    async def check(self, provider: str) -> Account | None:
        raise NotImplementedError

    async def login(self, provider: str) -> Account:
        raise NotImplementedError

    async def logout(self, provider: str) -> None: ...
    async def examine(self, provider: str) -> list[Check]:
        raise NotImplementedError

    async def close(self) -> None: ...
