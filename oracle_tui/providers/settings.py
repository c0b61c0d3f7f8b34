"""The settings that descriptors add to the config: their options' defaults and sites' addresses."""

import re
from collections.abc import Mapping
from typing import Any
from urllib.parse import urlsplit

from msgspec import Struct, defstruct, field

from oracle_tui.config import Browser, Config, Defaults, Text, is_loopback
from oracle_tui.providers.catalog import PROVIDERS, SITES, provider_id
from oracle_tui.providers.descriptor import Option, Website

_OPTIONS = {
    option.setting: option
    for provider in PROVIDERS.values()
    for option in provider.all_options
    if option.setting
}


def default_of(option: Option, config: Config) -> str:
    return getattr(config.defaults, _attribute(option.setting), None) or option.default


def address_of(site: Website, config: Config) -> str:
    return getattr(config.browser, _attribute(site.setting), site.url)


def beyond_a_project(defaults: Mapping[str, Any]) -> list[str]:
    """Those of a project's valid `defaults` that only the user may set."""
    refused = [
        f"defaults.{key}" for key in defaults if key in _OPTIONS and _OPTIONS[key].is_user_only
    ]
    if "provider" in defaults and (it := PROVIDERS[provider_id(defaults["provider"])]).is_billed:
        refused.append(f"a {it.name} as the default")
    return refused


def _check_defaults(defaults: Defaults) -> None:
    defaults.provider = provider_id(defaults.provider)
    for key, option in _OPTIONS.items():
        if option.values and (value := getattr(defaults, _attribute(key))):
            setattr(defaults, _attribute(key), option.parse(value))


def _check_browser(browser: Browser) -> None:
    """Sign-ins and packs go to a site's address, so it is the provider's or this machine's."""
    Browser.__post_init__(browser)
    for site in SITES.values():
        parts = urlsplit(url := getattr(browser, _attribute(site.setting)))
        hosts = urlsplit(site.url).hostname, *site.former_hosts
        is_provider = parts.scheme == "https" and parts.hostname in hosts
        is_local = parts.scheme in ("http", "https") and is_loopback(url)
        if not (is_provider or is_local) or "@" in parts.netloc or "\\" in url:
            raise ValueError(f"{site.setting} must be {site.url} or a loopback address")


def _attribute(key: str) -> str:
    return re.sub("[A-Z]", lambda capital: f"_{capital[0].lower()}", key)


def _extended(base: type[Struct], fields: list[tuple[str, Any, Any]], **methods: Any) -> Any:
    return defstruct(base.__name__, fields, bases=(base,), namespace=methods)


_defaults = _extended(
    Defaults,
    [(_attribute(key), Text | None, option.default or None) for key, option in _OPTIONS.items()],
    __post_init__=_check_defaults,
)
_browser = _extended(
    Browser,
    [(_attribute(site.setting), str, site.url) for site in SITES.values()],
    __post_init__=_check_browser,
)
FullConfig: type[Config] = _extended(
    Config,
    [
        ("defaults", _defaults, field(default_factory=_defaults)),
        ("browser", _browser, field(default_factory=_browser)),
    ],
)
"""`Config` with every provider's settings: the schema of the config files."""
