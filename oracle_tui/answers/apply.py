"""Previewing, applying and undoing the patches in a job's answer."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

from oracle_tui.answers.journal import Journal
from oracle_tui.answers.parsing.sources import job_patches
from oracle_tui.answers.patch import Patch
from oracle_tui.answers.proposal import FileChange, Piece, propose
from oracle_tui.answers.sent import SentVersions
from oracle_tui.answers.tree import Tree
from oracle_tui.errors import OracleError
from oracle_tui.jobs.job import Job
from oracle_tui.jobs.reporting import no_answer
from oracle_tui.jobs.store import JobStore
from oracle_tui.locations import prompt_text
from oracle_tui.text import count


@dataclass
class Preview:
    changes: list[FileChange]
    skipped: frozenset[str]
    tree: Tree

    @property
    def pieces(self) -> list[Piece]:
        return [piece for change in self.changes for piece in change.pieces]

    @property
    def taken(self) -> list[Piece]:
        return [piece for piece in self.pieces if piece.is_ready and piece.id not in self.skipped]

    def conflicts(self) -> list[str]:
        """One line for each reason why a piece that is not skipped does not fit."""
        lines = []
        for change in self.changes:
            is_whole_file = len({piece.conflict for piece in change.pieces}) == 1
            for piece in change.pieces:
                if piece.conflict and piece.id not in self.skipped:
                    hunk = "" if is_whole_file else f", hunk {piece.number}"
                    lines.append(f"{change.path or '(no file)'}{hunk}: {piece.conflict}")
        return list(dict.fromkeys(lines))

    def without_conflicts(self) -> "Preview":
        conflicting = {piece.id for piece in self.pieces if piece.conflict}
        return Preview(self.changes, self.skipped | conflicting, self.tree)


class AnswerPatches:
    """Its methods block, and only `apply` and `undo` write."""

    def __init__(self, store: JobStore, job: Job) -> None:
        self._job = job
        self._folder = store.folder(job.id)
        self._project = job.project.resolve()
        self._journal = Journal(self._folder.path / "applied.json", self._project)

    def preview(self, skipped: Collection[str] = ()) -> Preview:
        patches, tree = self._patches, Tree(self._project, self._sent)
        changes = propose(patches, tree, skipped, self._journal.applied_pieces())
        return Preview(changes, frozenset(skipped), tree)

    def refuse_conflicts(self, preview: Preview) -> None:
        if conflicts := preview.conflicts():
            raise OracleError(
                "patch_conflict",
                "\n  ".join(
                    [f"Nothing was changed: {count(len(conflicts), 'conflict')}.", *conflicts]
                ),
                "Choose other files with --only, or press a in the window to pick hunks or hand "
                f"the rest to pi. The answer is in {self._folder.response}.",
                conflicts=conflicts,
            )

    def apply(self, preview: Preview) -> None:
        self.refuse_conflicts(preview)
        if not preview.taken:
            raise OracleError(
                "patch_already_applied", "The project already has these changes.", "Nothing to do."
            )
        pieces = [piece.id for piece in preview.taken]
        self._journal.apply(pieces, preview.tree.before, preview.tree.after)

    def undo(self) -> list[str]:
        self._check_project()
        return self._journal.undo()

    def can_undo(self) -> bool:
        return bool(self._journal.steps())

    def has_patches(self) -> bool:
        try:
            return bool(self._patches)
        except OracleError as error:
            return error.code != "no_patches"  # Any other cause is worth showing.

    def applied_summary(self) -> str:
        """The files that this answer has changed, such as `a.py (2 of 3 changes), b.py`."""
        if not (applied := self._journal.applied_pieces()):
            return ""
        files = []
        for change in self.preview().changes:
            done, total = sum(piece.id in applied for piece in change.pieces), len(change.pieces)
            if done:
                files.append(change.path + (f" ({done} of {total} changes)" * (done < total)))
        return ", ".join(files)

    def request_for_pi(self, skipped: Collection[str]) -> str:
        """Asks the agent to finish what does not fit."""
        preview = self.preview(skipped)
        unwanted = [
            f"{change.path}, hunk {piece.number}"
            for change in preview.changes
            for piece in change.pieces
            if piece.id in skipped and piece.is_ready
        ]
        saved = {str(self._folder.artifacts / p.source) for p in self._patches if p.source}
        return prompt_text(
            "job/apply-conflicts",
            id=self._job.id,
            files=", ".join([str(self._folder.response), *sorted(saved)]),
            conflicts="\n".join(f"- {line}" for line in self.preview().conflicts()),
            unwanted="; ".join(unwanted) or "nothing",
        )

    @cached_property
    def _patches(self) -> list[Patch]:
        if not self._job.source:
            raise no_answer(self._job)
        self._check_project()
        if patches := job_patches(self._folder, self._job, self._sent.paths):
            return patches
        raise OracleError(
            "no_patches",
            f"The answer of job {self._job.short_id} holds no patch.",
            "Follow up, and ask for the change as a unified diff.",
        )

    @cached_property
    def _sent(self) -> SentVersions:
        files = self._folder.read_manifest().files
        return SentVersions(self._project, files, self._folder.uncommitted)

    def _check_project(self) -> None:
        if not self._project.is_dir():
            raise OracleError(
                "project_missing",
                f"The job's project, {self._project}, is gone.",
                f"Move it back, or take the patch from {self._folder.response}.",
            )
