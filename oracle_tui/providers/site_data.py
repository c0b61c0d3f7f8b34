"""What is known of a site's page, from `<site>/site.toml` and the user's overrides."""

import re
import tomllib
from functools import lru_cache
from pathlib import Path

import msgspec

from oracle_tui.config_files import read_json_object, user_config_path
from oracle_tui.errors import OracleError
from oracle_tui.providers.catalog import site_id

INVALID = "oracle_selectors_invalid"
FOUND_BY_MEANING = (
    *("editor", "pressable", "file_input", "attachment", "attachment_remove", "uploading"),
    *("upload_notice", "stop", "stop_slot", "dialog", "alert", "login"),
)
"""The controls that `browser/meaning.js` finds where no selector does."""
CHOSEN_BY_MEANING = ("send", "picker", "dialog_close")
"""These are chosen among all that can be pressed. A selector's match is tried first."""
IGNORED = re.compile(
    "picker_.*|mode|tooltip|throttle_dialog|turn|answer|prose|retry|comparison|file_card|conversation"
)
"""Users' files may name these parts, which need no selector."""


class CookieNames(msgspec.Struct, frozen=True):
    """Shell patterns. A sign-in needs one `session` cookie, and keeps the `optional` ones."""

    session: list[str]
    optional: list[str] = []
    clutter: list[str] = []
    """These pile up until the site refuses the request's headers."""


class SiteData(msgspec.Struct, frozen=True):
    cookies: CookieNames
    controls: dict[str, list[str]]
    """CSS selectors for each control, best first."""
    words: dict[str, list[str]]
    """Regular expressions for the site's notices. They only ever refine a verdict."""

    def says(self, kind: str, text: str) -> bool:
        return _has_any(tuple(self.words[kind]), text)


@lru_cache(maxsize=512)  # The same buttons are judged at each change of the page.
def _has_any(patterns: tuple[str, ...], text: str) -> bool:
    return any(re.search(pattern, text, re.IGNORECASE) for pattern in patterns)


def overrides_path() -> Path:
    return user_config_path().with_name("oracle-selectors.json")


def built_in(provider: str) -> SiteData:
    """The site's own data, over what all sites share."""
    here = Path(__file__).parent
    shared, own = (
        tomllib.loads(path.read_text(encoding="utf-8"))
        for path in (here / "site.toml", here / provider / "site.toml")
    )
    parts = {part: shared.get(part, {}) | own.get(part, {}) for part in SiteData.__struct_fields__}
    data = msgspec.convert(parts, SiteData)
    for control in FOUND_BY_MEANING:
        data.controls.setdefault(control, []).append(f"@{control}")
    for control in CHOSEN_BY_MEANING:
        data.controls.setdefault(control, [])
    return data


def load(provider: str) -> SiteData:
    """The built-in data, with the user's selectors ahead of ours."""
    data = built_in(provider)
    for name, selectors in _overrides(provider).items():
        control = re.sub(r"(?<=[a-z])(?=[A-Z])|[- ]", "_", name.strip()).lower()
        if IGNORED.fullmatch(control):
            continue
        if control not in data.controls:
            raise _invalid(f"there is no control {name!r}; use {', '.join(sorted(data.controls))}")
        listed = [selectors] if isinstance(selectors, str) else selectors
        data.controls[control][:0] = [" ".join(it.split()) for it in listed if it.strip()]
    return data


def _overrides(provider: str) -> dict[str, str | list[str]]:
    document = read_json_object(overrides_path(), INVALID)
    try:
        sites = msgspec.convert(document, dict[str, dict[str, str | list[str]]])
        return {site_id(name): controls for name, controls in sites.items()}.get(provider, {})
    except (msgspec.ValidationError, OracleError) as error:
        raise _invalid(str(error)) from error


def _invalid(cause: str) -> OracleError:
    return OracleError(
        INVALID,
        f"{overrides_path()} is not valid: {cause.rstrip('.')}.",
        'It should look like {"chatgpt": {"send": ["button.send"]}}.',
    )
