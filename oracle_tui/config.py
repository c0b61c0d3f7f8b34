"""Every setting, with its default. Providers add their own; `config_files` reads them all."""

import os
import re
from pathlib import Path
from typing import Annotated, Literal
from urllib.parse import urlsplit

from msgspec import Meta, Struct, field

Text = Annotated[str, Meta(min_length=1)]
Seconds = Annotated[float, Meta(gt=0)]
ArchiveFormat = Literal["tar.zst", "tar.gz", "zip", "md"]
ThinkingLevel = Literal["off", "minimal", "low", "medium", "high", "xhigh", "max"]
AdvisorMode = Literal["off", "periodic", "checkpoints", "watchdog"]


class ConfigSection(Struct, rename="camel", kw_only=True):
    pass


class Defaults(ConfigSection):
    provider: str = "chatgpt"


class Browser(ConfigSection):
    executable_path: Text | None = None
    attach: Text | None = None
    """A running browser to use in place of our own: its name, data folder or loopback URL."""
    args: list[str] = []
    run_mode: Literal["auto", "headed", "headless"] = "auto"
    max_concurrent_jobs: Annotated[int, Meta(ge=1, le=32)] = 2

    def __post_init__(self) -> None:
        self.executable_path = _absolute("executablePath", self.executable_path)
        if self.attaches_by_url and not is_loopback(self.attach or ""):
            raise ValueError("attach must be a loopback address; reach another machine by `ssh -L`")
        if self.attach and "/" in self.attach and not self.attaches_by_url:
            self.attach = _absolute("attach", self.attach)
        for flag in self.args:
            if flag.lstrip("-").startswith(("user-data-dir", "remote-debugging")):
                raise ValueError(f"args may not hold {flag}: the profile must stay private")

    @property
    def attaches_by_url(self) -> bool:
        return "://" in (self.attach or "")


class Keychain(ConfigSection):
    account: Text
    services: Annotated[list[Text], Meta(min_length=1)]
    label: Text | None = None


class Auth(ConfigSection):
    chrome_profile: Text | None = None
    chrome_cookie_path: Text | None = None
    chromium_keychain: Keychain | None = None
    bootstrap_timeout_ms: Annotated[int, Meta(ge=1000)] = 600_000

    def __post_init__(self) -> None:
        self.chrome_cookie_path = _absolute("chromeCookiePath", self.chrome_cookie_path)
        if self.chromium_keychain and not self.chrome_cookie_path:
            raise ValueError("chromiumKeychain needs chromeCookiePath as well")


class Worker(ConfigSection):
    poll_ms: Annotated[int, Meta(ge=100)] = 5000
    completion_timeout_ms: Annotated[int, Meta(ge=1000)] = 5_400_000


class Artifacts(ConfigSection):
    capture: bool = True


class Archive(ConfigSection):
    format: ArchiveFormat | None = None


class Features(ConfigSection):
    oracle: bool = True
    ooc: bool = True
    advisor: bool = True
    workbench: bool = True
    guard: bool = True


class Advisor(ConfigSection):
    model: Text | None = None
    thinking: ThinkingLevel | None = None
    mode: AdvisorMode = "off"
    interval_seconds: Seconds = 30
    every_turns: Annotated[int, Meta(ge=1)] = 5
    watchdog_seconds: Seconds = 10
    max_calls: Annotated[int, Meta(ge=0)] = 30
    max_cost_usd: Annotated[float, Meta(ge=0)] = 5
    on_stop: Literal["restart", "ask"] = "restart"
    max_restarts: Annotated[int, Meta(ge=0)] = 2
    timeout_seconds: Seconds = 180


class Subagents(ConfigSection):
    timeout_seconds: Seconds = 1200
    max_parallel: Annotated[int, Meta(ge=1, le=16)] = 3


class Web(ConfigSection):
    allow_hosts: list[Text] = []
    exa_url: Text = "https://api.exa.ai"
    tavily_url: Text = "https://api.tavily.com"


class WindowSettings(ConfigSection):
    theme: Text | None = None
    notifications: bool = True


class Config(ConfigSection):
    defaults: Defaults = field(default_factory=Defaults)
    browser: Browser = field(default_factory=Browser)
    auth: Auth = field(default_factory=Auth)
    worker: Worker = field(default_factory=Worker)
    artifacts: Artifacts = field(default_factory=Artifacts)
    archive: Archive = field(default_factory=Archive)
    features: Features = field(default_factory=Features)
    advisor: Advisor = field(default_factory=Advisor)
    subagents: Subagents = field(default_factory=Subagents)
    web: Web = field(default_factory=Web)
    window: WindowSettings = field(default_factory=WindowSettings)
    keys: dict[str, Text] = {}


def _absolute(key: str, value: str | None) -> str | None:
    if value is None:
        return None
    path = Path(os.path.expanduser(value))  # noqa: PTH111 (Path's raises for an unknown user)
    if not path.is_absolute():
        raise ValueError(f"{key} must be an absolute path")
    return str(path)


def is_loopback(url: str) -> bool:
    return bool(
        re.fullmatch(r"(.+\.)?localhost|127(\.\d{1,3}){3}|::1", urlsplit(url).hostname or "")
    )
