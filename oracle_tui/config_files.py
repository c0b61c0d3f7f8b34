"""Reads the user's config, then the little that an untrusted project may change in it."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import msgspec
from msgspec import inspect

from oracle_tui import locations
from oracle_tui.config import Config
from oracle_tui.errors import OracleError
from oracle_tui.files import private_dir, write_atomically
from oracle_tui.providers.settings import FullConfig, beyond_a_project

LARGEST_CONFIG = 1024 * 1024
PROJECT_SECTIONS = ("defaults", "worker", "artifacts", "archive", "features")

Document = dict[str, Any]


def user_config_path() -> Path:
    return locations.agent_dir() / "extensions" / "oracle.json"


def project_config_path(project: Path) -> Path:
    return project / ".pi" / "extensions" / "oracle.json"


def state_config_path() -> Path:
    """Settings that belong to one state folder. The demo names its sites here."""
    return locations.state_dir() / "config.json"


def load_config(project: Path | None = None) -> Config:
    """The settings in force in `project`; without one, the user's own."""
    sections = [*_settings(user_config_path()).items(), *_settings(state_config_path()).items()]
    if project:
        path = project_config_path(project)
        sections += _within_project_rights(_settings(path), path).items()
    return msgspec.convert(_joined(sections), FullConfig, strict=False)


def ignored_keys(path: Path) -> list[str]:
    """The keys in a config file that have no meaning here."""
    ignored: list[str] = []
    _respell(read_json_object(path), inspect.type_info(FullConfig), "", ignored)
    return ignored


def save_user_setting(section: str, key: str, value: Any) -> None:
    """Change one setting in the user's file and keep all the rest."""
    path = user_config_path().resolve()
    document = read_json_object(path)
    document.pop(_as_spelled(f"{section}.{key}", document), None)
    values = document.setdefault(_as_spelled(section, document), {})
    values[_as_spelled(key, values)] = value
    private_dir(path.parent)
    write_atomically(path, json.dumps(document, indent=2, ensure_ascii=False) + "\n")


def read_json_object(path: Path, code: str = "oracle_config_invalid") -> Document:
    """A JSON settings file as an editor saved it. A missing or blank file is empty."""
    if not path.exists():
        return {}
    if not path.is_file() or path.stat().st_size > LARGEST_CONFIG:
        raise _invalid(path, "it is not a file of at most 1 MiB", code)
    try:
        document = json.loads(path.read_bytes(), object_pairs_hook=_joined)
    except json.JSONDecodeError as error:
        if not error.doc.strip():
            return {}
        raise _invalid(path, str(error), code) from error
    except RecursionError as error:
        raise _invalid(path, "it is nested too deeply", code) from error
    except (OSError, ValueError) as error:
        raise _invalid(path, str(error), code) from error
    if not isinstance(document, dict):
        raise _invalid(path, "it must hold one JSON object", code)
    return document


def _settings(path: Path) -> Document:
    """One file's known keys, checked alone so that an error can name the file."""
    if not (document := read_json_object(path)):
        return {}
    try:
        settings: Document = _respell(document, inspect.type_info(FullConfig), "", [])
        msgspec.convert(settings, FullConfig, strict=False)
    except (msgspec.ValidationError, OracleError) as error:
        raise _invalid(path, str(error).replace("`$.", "`")) from error
    return settings


def _respell(value: Any, kind: inspect.Type, prefix: str, ignored: list[str]) -> Any:
    """`value` with keys and choices in the schema's spelling, and unknown keys set aside."""
    if isinstance(kind, inspect.UnionType):
        kind = kind.types[0]
    if isinstance(kind, inspect.LiteralType) and isinstance(value, str):
        return value.strip().lower()
    if not (isinstance(kind, inspect.StructType) and isinstance(value, dict)):
        return value
    fields = {fold_key(field.encode_name): field for field in kind.fields}
    respelled = []
    for key, item in value.items():
        name, _, inner = key.partition(".")  # As the manual writes them: "features.oracle".
        if field := fields.get(fold_key(name)):
            nested = {inner: item} if inner else item
            respelled.append(
                (field.encode_name, _respell(nested, field.type, f"{prefix}{name}.", ignored))
            )
        else:
            ignored.append(prefix + key)
    return _joined(respelled)


def _joined(pairs: Iterable[tuple[str, Any]]) -> Document:
    """Like `dict`, but a section that is written twice keeps the settings of both."""
    document: Document = {}
    for key, value in pairs:
        if isinstance(value, dict) and isinstance(document.get(key), dict):
            document[key].update(value)
        else:
            document[key] = value
    return document


def _within_project_rights(settings: Document, path: Path) -> Document:
    """A repo may pick defaults and switch features off; it may not spend, run or weaken."""
    features = msgspec.convert(settings.get("features", {}), dict[str, bool], strict=False)
    refused = [section for section in settings if section not in PROJECT_SECTIONS]
    if features.get("guard") is False:
        refused.append("features.guard")
    refused += beyond_a_project(settings.get("defaults", {}))
    if refused:
        raise OracleError(
            "oracle_config_invalid",
            f"{path} sets {', '.join(refused)}, which a project may not.",
            f"Remove that, or move it to {user_config_path()}.",
        )
    return {**settings, "features": {name: False for name, on in features.items() if not on}}


def fold_key(key: str) -> str:
    """The same for `chatUrl`, `ChatURL` and `chat_url`."""
    return "".join(filter(str.isalnum, key.lower()))


def _as_spelled(key: str, document: Document) -> str:
    return next((known for known in document if fold_key(known) == fold_key(key)), key)


def _invalid(path: Path, cause: str, code: str = "oracle_config_invalid") -> OracleError:
    return OracleError(code, f"{path} is not valid: {cause.rstrip('.')}.", "Fix that file.")
