"""Where the bridge is installed, and which other pi packages it cannot live beside."""

import re
import shlex
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from oracle_tui import locations
from oracle_tui.config_files import read_json_object
from oracle_tui.errors import OracleError

CLASHING_PACKAGES = ("pi-oracle", "pi-ouroboros")
_CLASHING_SOURCE = re.compile(
    rf"(?:^|[:/])({'|'.join(CLASHING_PACKAGES)})(?:\.git)?(?:$|[/@#])", re.IGNORECASE
)


def extension_dir() -> Path:
    return locations.agent_dir() / "extensions" / "oracle-tui"


def shared_manifest_path() -> Path:
    return extension_dir() / "manifest.json"


def package_manifest_path() -> Path:
    """The bridge of `pi install` lies outside pi's extensions, so that `pi remove` ends it."""
    return locations.agent_dir() / "oracle-tui" / "manifest.json"


def is_installed() -> bool:
    settings = read_json_object(locations.agent_dir() / "settings.json", "pi_settings_invalid")
    is_package = package_manifest_path().is_file() and any(_sources(settings.get("packages")))
    return is_package or shared_manifest_path().is_file()


def check_no_clash(project: Path) -> None:
    """Refuse if pi loads a package that registers the same tool names."""
    clashes = [*_clashes(locations.agent_dir(), ""), *_clashes(project / ".pi", " -l")]
    if clashes:
        names = " and ".join(dict.fromkeys(name for name, _ in clashes))
        raise OracleError(
            "extension_conflict",
            f"pi has {names} installed, whose tools have the same names as oracle-tui's.",
            f"First {', and '.join(removal for _, removal in clashes)}.",
        )


def _clashes(folder: Path, scope: str) -> Iterator[tuple[str, str]]:
    """Each clashing package that this settings folder loads, with the way to remove it."""
    path = folder / "settings.json"
    settings = read_json_object(path, "pi_settings_invalid")
    for source in _sources(settings.get("packages")):
        local = (folder / Path(source).expanduser()).resolve()
        if name := _clashing_name(source, local):
            removed = shlex.quote(str(local) if local.exists() else source)
            yield name, f"run `pi remove {removed}{scope}`"
    for source in _sources(settings.get("extensions")):
        if name := _clashing_name(source, folder / Path(source).expanduser()):
            yield name, f'take "{source}" out of {path}'
    for entry in sorted((folder / "extensions").glob("*")):
        if name := _clashing_name(entry.name, entry):
            yield name, f"move {entry} out of that folder"


def _sources(entries: Any) -> Iterator[str]:
    """The entries of a settings list, less those that it switches off."""
    for entry in entries if isinstance(entries, list) else ():
        if isinstance(entry, dict) and entry.get("extensions") != []:
            entry = entry.get("source")
        if isinstance(entry, str) and not entry.startswith(("!", "-")):
            yield entry


def _clashing_name(source: str, local: Path) -> str | None:
    """A checkout goes by the name in its package.json, whatever its folder is called."""
    with suppress(OracleError, OSError):
        source = str(read_json_object(local / "package.json").get("name") or source)
    found = _CLASHING_SOURCE.search(source)
    return found[1].lower() if found else None
