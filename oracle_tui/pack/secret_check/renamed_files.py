"""A secret file stays secret under the name that it had before, or has now."""

import os
from pathlib import Path

from oracle_tui.pack.inventory import Inventory
from oracle_tui.pack.secret_check.file_names import is_secret

_PATHS_PER_CALL = 500
_LARGEST_SECRET = 1024 * 1024


def renamed_secrets(project: Path, inventory: Inventory) -> set[str]:
    """Both names of each file that was renamed to or from a secret's name."""
    pairs = [(path, c.renamed_from) for path, c in inventory.changes.items() if c.renamed_from]
    pairs += _moves_unknown_to_git(project, inventory)
    return {path for pair in pairs if any(map(is_secret, pair)) for path in pair}


def _moves_unknown_to_git(project: Path, inventory: Inventory) -> list[tuple[str, str]]:
    """After a plain `mv`, only the content ties the new file to the deleted one."""
    deleted = {
        change.before.id: path
        for path, change in inventory.changes.items()
        if change.before and not os.path.lexists(project / path)
    }
    if not deleted:
        return []
    lost_a_secret = any(map(is_secret, deleted.values()))
    added = [path for path, change in inventory.changes.items() if not change.before]
    suspects = [
        path
        for path in added + inventory.ignored
        if (lost_a_secret or is_secret(path)) and _may_be_secret_file(project / path)
    ]
    git = next(iter(inventory.repositories.values()))
    moves = []
    for start in range(0, len(suspects), _PATHS_PER_CALL):
        batch = suspects[start : start + _PATHS_PER_CALL]
        blobs = git.text("hash-object", "--no-filters", "--", *(str(project / p) for p in batch))
        found = zip(batch, blobs.split(), strict=True)
        moves += [(path, deleted[blob]) for path, blob in found if blob in deleted]
    return moves


def _may_be_secret_file(path: Path) -> bool:
    return (
        os.access(path, os.R_OK) and path.is_file() and 0 < path.stat().st_size <= _LARGEST_SECRET
    )
