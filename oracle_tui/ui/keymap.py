"""The config's `keys`, checked and put into Textual's spelling."""

import pkgutil
import re
from collections.abc import Iterator
from importlib import import_module

from textual.keys import Keys

from oracle_tui import ui
from oracle_tui.config_files import fold_key
from oracle_tui.ui.actions import DECLARED, key_label

MODIFIERS = ("alt", "ctrl", "shift", "super")
SPELLINGS = {"esc": "escape", "return": "enter", "pgup": "pageup", "pgdn": "pagedown"}
NAMED_KEYS = {*(key.value for key in Keys), "comma", "plus"}


def read_keymap(keys: dict[str, str]) -> tuple[dict[str, str], list[str]]:
    """The usable entries, and what is wrong with the others."""
    if not {fold_key(name) for name in keys} <= {fold_key(name) for name in DECLARED}:
        declare_all()
    ids = {fold_key(action_id): action_id for action_id in DECLARED}
    keymap, problems = {}, []
    for name, written in keys.items():
        spelled = [_spell(key.strip()) for key in written.split(",")]
        if not (action_id := ids.get(fold_key(name))):
            problems.append(f"There is no action {name!r}.")
        elif not all(spelled):
            problems.append(f"{written!r}, for {name}, is not a key such as n, ctrl+n or f5.")
        elif _works_while_typing(action_id) and any(map(_is_text, spelled)):
            problems.append(f"{name} works while you type, so it needs a key such as ctrl+n or f5.")
        else:
            keymap[action_id] = ",".join(spelled)
    return keymap, [*problems, *_clashes(keymap)]


def declare_all() -> None:
    """Import the tabs and dialogs that have not been opened yet, for their actions."""
    for module in pkgutil.walk_packages(ui.__path__, f"{ui.__name__}."):
        import_module(module.name)


def _works_while_typing(action_id: str) -> bool:
    binding = DECLARED[action_id]
    return binding.priority and binding.key.startswith("ctrl+")


def _is_text(key: str) -> bool:
    return len(key) == 1 or key in ("space", "comma", "plus")


def _clashes(keymap: dict[str, str]) -> Iterator[str]:
    """Keys that were moved onto another action of the same area."""
    owners: dict[tuple[str, str], str] = {}
    unmoved = {name: binding.key for name, binding in DECLARED.items() if name not in keymap}
    for name, keys in (unmoved | keymap).items():
        for key in map(key_label, keys.split(",")):
            owner = owners.setdefault((name.partition(".")[0], key), name)
            if name in keymap and owner != name:
                yield f"{name} and {owner} both have {key}. Move one of them."


def _spell(key: str) -> str:
    """`Ctrl-N` as `ctrl+n`. Empty if it is no key."""
    if len(key) == 1:
        return key
    *modifiers, name = re.split(r"\s*[+-]\s*", key.lower())
    name = SPELLINGS.get(name, name)
    if not (set(modifiers) <= set(MODIFIERS) and (name in NAMED_KEYS or len(name) == 1)):
        return ""
    if modifiers == ["shift"] and len(name) == 1:
        return name.upper()
    return "+".join([*sorted(modifiers), name])
