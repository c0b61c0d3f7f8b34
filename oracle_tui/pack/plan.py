"""Choosing what goes into a pack. It reads little of any file, so it is quick enough to show."""

import os
from collections.abc import Callable, Collection, Sequence
from pathlib import Path

from msgspec import Struct, structs

from oracle_tui.errors import OracleError
from oracle_tui.pack.git import Git
from oracle_tui.pack.history import History, PendingChange
from oracle_tui.pack.inventory import Inventory
from oracle_tui.pack.manifest import ALWAYS_PACKED, LeftOut
from oracle_tui.pack.narrowing import Narrowing, content_test, excluded_by
from oracle_tui.pack.project_folder import check_project, is_project, not_a_project
from oracle_tui.pack.scope import Scope, as_glob, relative_path
from oracle_tui.pack.screening import NOT_CHOSEN, PlannedFile, Screening


class Plan(Struct, frozen=True, kw_only=True):
    project: Path
    paths: list[str]
    """What was named, relative to the project."""
    narrowing: Narrowing = Narrowing()
    files: list[PlannedFile]
    left_out: list[LeftOut]
    changes: list[PendingChange]
    changes_left_out: list[LeftOut] = []
    history: History | None
    repositories: dict[str, Git]
    why: dict[str, str] = {}
    changed_since_parent: list[str] | None = None
    """For a follow-up: the files that differ from what the job before it sent."""

    @property
    def changed(self) -> list[str]:
        return [change.path for change in self.changes]

    @property
    def bytes(self) -> int:
        """Before compression."""
        return sum(file.bytes for file in self.files)

    def only(self, keeps: Callable[[str], bool], reason: str | None = NOT_CHOSEN) -> "Plan":
        """The plan with fewer files. A pending change that goes is reported with the reason."""
        lost = [LeftOut(path, reason) for path in self.changed if reason and not keeps(path)]
        return structs.replace(
            self,
            files=[file for file in self.files if keeps(file.path)],
            changes=[change for change in self.changes if keeps(change.path)],
            changes_left_out=self.changes_left_out + lost,
        )

    def without(self, paths: Collection[str], reason: str | None) -> "Plan":
        """The plan without these paths. With no reason, they are not listed as left out."""
        gone = Scope(paths)
        kept = [entry for entry in self.left_out if not gone.holds(entry.path)]
        unsent = [entry for entry in self.changes_left_out if not gone.holds(entry.path)]
        left_out = kept + [LeftOut(path, reason) for path in paths if reason]
        plan = structs.replace(self, left_out=left_out, changes_left_out=unsent)
        return plan.only(lambda path: not gone.holds(path), reason)


def plan_pack(
    project: Path,
    paths: Sequence[str],
    *,
    base: str | None = None,
    allow_secrets: Collection[str] = (),
    narrowing: Narrowing | None = None,
    for_upload: bool = True,
) -> Plan:
    """Check `paths`, which are absolute or relative to the project, and choose their files.

    A plan that is only shown or searched may cover a folder that is no project.
    """
    project, narrowing = project.resolve(), narrowing or Narrowing()
    check_project(project)
    if not paths:
        raise OracleError(
            "archive_input_required", "No path was named.", "Name one, or `.` for the project."
        )
    named = {relative_path(project, path): path for path in paths}
    globs = {path: glob for path in named if (glob := as_glob(project, path))}
    scope = Scope(named, list(globs.values()))
    if for_upload and _holds_anything(scope) and not is_project(project):
        raise not_a_project(project)
    inventory = Inventory(project, scope, base)
    for path, spelling in named.items():
        exists = os.path.lexists(project / path)
        if not (exists or inventory.knows(Scope([path], [globs[path]] if path in globs else []))):
            raise _missing(project, path, spelling, is_glob=path in globs)
    screening = Screening(project, scope, inventory, Scope(allow_secrets))
    chosen = screening.files.keys() | {change.path for change in screening.changes}
    screening.add_notes()
    plan = Plan(
        project=project,
        paths=sorted(named),
        narrowing=narrowing,
        files=[screening.files[path] for path in sorted(screening.files)],
        left_out=screening.left_out(),
        changes=screening.changes,
        changes_left_out=screening.changes_left_out(),
        history=inventory.history,
        repositories=inventory.repositories,
    )
    plan = _narrowed(plan) if narrowing else plan
    if chosen.isdisjoint([*plan.changed, *(file.path for file in plan.files)]):
        raise _none_kept(narrowing) if chosen else _empty(plan.left_out)
    return plan


def _holds_anything(scope: Scope) -> bool:
    """Whether it is `.`, or a glob that would take in a file of any name."""
    return any(map(scope.holds, ("any-name", "any.name")))


def _narrowed(plan: Plan) -> Plan:
    narrowing = plan.narrowing
    if narrowing.exclude:
        is_excluded = excluded_by(plan.project, narrowing.exclude)
        left_out = [entry for entry in plan.left_out if not is_excluded(entry.path)]
        plan = structs.replace(plan, left_out=left_out).only(lambda path: not is_excluded(path))
    if narrowing.changed:
        plan = plan.only({*plan.changed, *ALWAYS_PACKED}.__contains__)
    if narrowing.grep:
        matches = content_test(plan.project, narrowing.grep)
        found = [file.path for file in plan.files if not file.is_link and matches(file.path)]
        plan = plan.only({*found, *ALWAYS_PACKED}.__contains__)
    return plan


def _missing(project: Path, path: str, spelling: str, *, is_glob: bool) -> OracleError:
    if is_glob:
        message = f"{path} matches no file in {project}."
        advice = "`*` stays within a folder, and `**/` crosses folders. Ignored files never match."
    else:
        message, advice = f"There is no {path} in {project}.", "Check the spelling."
    return OracleError("archive_input_missing", message, advice, rejectedValue=spelling)


def _none_kept(narrowing: Narrowing) -> OracleError:
    return OracleError(
        "archive_empty",
        f"No file is left after keeping only {', and only '.join(narrowing.describe())}.",
        "Loosen that, or name other paths.",
    )


def _empty(left_out: list[LeftOut]) -> OracleError:
    reasons = ", ".join(f"{entry.path} ({entry.reason})" for entry in left_out[:5])
    return OracleError(
        "archive_empty",
        f"There is nothing to pack. Left out: {reasons}." if reasons else "There are no files.",
        "Name other paths. An ignored or data file is packed if you name the file itself.",
    )
