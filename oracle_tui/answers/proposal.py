"""What a set of patches would do to the project as it is now."""

from dataclasses import replace

from oracle_tui.answers.checks import damage
from oracle_tui.answers.overlay import Overlay
from oracle_tui.answers.patch import Alternative, Patch
from oracle_tui.answers.patcher import Decisions, Patcher
from oracle_tui.answers.pieces import FileChange
from oracle_tui.answers.project_paths import with_project_paths

MOST_SUSPECTS = 10
"""How many of a damaged file's pieces are left out in turn, to find the one at fault."""

Numbered = dict[int, Patch]


def propose(patches: list[Patch], overlay: Overlay, decisions: Decisions) -> list[FileChange]:
    """Lay each piece that is taken over `overlay`, in order, so that later ones see it."""
    numbered = dict(enumerate(with_project_paths(patches, overlay), 1))
    numbered = _with_choices(numbered, overlay, decisions)
    harms: dict[str, str] = {}
    while True:
        changes = _lay(numbered, overlay, decisions, harms)
        damaged = {path: harm for path in overlay.after if (harm := _damage(path, overlay))}
        suspects = {
            path: [
                piece.id
                for change in changes
                for piece in change.pieces
                if change.path == path and piece.is_taken and piece.id not in harms
            ]
            for path in damaged
            if not any(
                p.id in harms and p.is_taken for c in changes if c.path == path for p in c.pieces
            )
        }
        if not any(suspects.values()):
            return changes
        for path, ids in suspects.items():
            own = {number: patch for number, patch in numbered.items() if patch.name == path}
            harms |= dict.fromkeys(_culprits(ids, own, overlay, decisions, harms), damaged[path])


def _lay(
    numbered: Numbered, overlay: Overlay, decisions: Decisions, harms: dict[str, str]
) -> list[FileChange]:
    overlay.after.clear()
    patchers = (Patcher(patch, n, overlay, decisions, harms) for n, patch in numbered.items())
    return [change for patcher in patchers if (change := patcher.run()).pieces]


def _damage(path: str, overlay: Overlay) -> str | None:
    before, after = overlay.before.get(path), overlay.after.get(path)
    return damage(path, before.content, after.content) if before and after else None


def _culprits(
    ids: list[str], own: Numbered, overlay: Overlay, decisions: Decisions, harms: dict[str, str]
) -> list[str]:
    """The one piece without which the file is sound, or else all of them."""
    for suspect in reversed(ids if 1 < len(ids) <= MOST_SUSPECTS else []):
        _lay(own, overlay, replace(decisions, skipped=[*decisions.skipped, suspect]), harms)
        if not any(_damage(path, overlay) for path in overlay.after):
            return [suspect]
    return ids


def _with_choices(numbered: Numbered, overlay: Overlay, decisions: Decisions) -> Numbered:
    """Each alternative needs a yes, until one has it or is applied. The rest are then left out."""
    options = {number: patch.option for number, patch in numbered.items() if patch.option}
    accepted = {int(piece_id.partition(".")[0]) for piece_id in decisions.accepted}
    chosen: dict[int, Alternative] = {}
    for number in sorted(options, key=lambda number: number not in accepted):
        alone = {number: numbered[number]}
        pieces = (p for change in _lay(alone, overlay, decisions, {}) for p in change.pieces)
        if number in accepted or any(piece.key in decisions.applied for piece in pieces):
            chosen.setdefault(options[number].choice, options[number])
    result = numbered.copy()
    for number, option in options.items():
        patch, winner = numbered[number], chosen.get(option.choice)
        if not winner:
            question = f"it belongs to option {option.number} of several that exclude each other"
            result[number] = replace(patch, question=question)
        elif winner != option and number in accepted:
            result[number] = replace(patch, flaw="one of its alternatives is taken already")
        elif winner != option:
            result[number] = replace(patch, question="another option is taken", is_optional=True)
    return result
