"""Models diff copies of the project, as in `orig/` and `work/`. Patches need the real paths."""

import os
from dataclasses import replace

from oracle_tui.answers.patch import Patch
from oracle_tui.answers.tree import Tree

SANDBOX = "/mnt/data/"
"""Where ChatGPT unpacks what it is sent."""


def with_project_paths(patches: list[Patch], tree: Tree) -> list[Patch]:
    originals = [_original(patch, tree) for patch in patches]
    # A new file was never sent, so only the other patches can show that its folder is a copy.
    folders = {
        name.removesuffix(path)
        for patch, path in zip(patches, originals, strict=True)
        for name in (patch.old_name, patch.name)
        if path and name.endswith(f"/{path}") and not _exists(name.removesuffix(path), tree)
    }

    def shortened(name: str) -> str:
        return min([name, *map(name.removeprefix, folders)], key=len)

    return [
        replace(p, old_name=path or shortened(p.old_name), new_name=path or shortened(p.new_name))
        for p, path in zip(patches, originals, strict=True)
    ]


def _original(patch: Patch, tree: Tree) -> str | None:
    """The project's file, if the patch compares copies of it in a sandbox or in two folders."""
    if patch.renames or patch.copies:
        return None
    old, new = (name.removeprefix(SANDBOX) for name in (patch.old_name, patch.name))
    (old_top, _, old_path), (new_top, _, path) = old.partition("/"), new.partition("/")
    if patch.name.startswith(SANDBOX):
        return next((name for name in (new, path) if name in tree.sent.paths), None)
    if old_top == new_top or old_path != path:
        return None
    # For a file that was not sent, the folders themselves must be foreign to the project.
    foreign = (old, new) if path in tree.sent.paths else (old_top, new_top)
    return None if any(_exists(name, tree) for name in foreign) else path


def _exists(name: str, tree: Tree) -> bool:
    return not name.startswith(SANDBOX) and os.path.lexists(tree.project / name)
