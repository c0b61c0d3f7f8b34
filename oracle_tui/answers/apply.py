"""Previewing, applying and undoing the patches in an answer."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from oracle_tui.answers.journal import Journal
from oracle_tui.answers.overlay import Overlay
from oracle_tui.answers.parsing.sources import patches_in, read_source
from oracle_tui.answers.patch import Patch
from oracle_tui.answers.patcher import Decisions
from oracle_tui.answers.pieces import FileChange, Piece
from oracle_tui.answers.proposal import propose
from oracle_tui.answers.sent_versions import SentPack, SentVersions
from oracle_tui.errors import OracleError
from oracle_tui.jobs.job import Job
from oracle_tui.jobs.reporting import no_answer
from oracle_tui.jobs.store import JobStore
from oracle_tui.locations import project_state_dir, prompt_text
from oracle_tui.text import count

JOURNAL = "applied.json"


@dataclass
class Preview:
    changes: list[FileChange]
    decisions: Decisions
    overlay: Overlay

    @property
    def pieces(self) -> list[Piece]:
        return [piece for change in self.changes for piece in change.pieces]

    @property
    def taken(self) -> list[Piece]:
        return [piece for piece in self.pieces if piece.is_taken]

    @property
    def not_written(self) -> list[tuple[FileChange, Piece]]:
        """All that the answer offers and an apply would leave out, by choice or otherwise."""
        pairs = ((change, piece) for change in self.changes for piece in change.pieces)
        return [pair for pair in pairs if not pair[1].is_taken and not pair[1].is_applied]

    def conflicts(self) -> list[str]:
        """One line for each reason why the apply cannot go ahead as it is."""
        lines = []
        for change, piece in self.not_written:
            is_whole_file = len({other.state for other in change.pieces}) == 1
            hunk = "" if is_whole_file else f", hunk {piece.number}"
            number = piece.id.partition(".")[0] if is_whole_file else piece.id
            if piece.holds_up:
                reason = piece.conflict or f"needs a yes ({number}): {piece.question}"
                lines.append(f"{change.path or change.title}{hunk}: {reason}")
        return list(dict.fromkeys(lines))


class Patches:
    """One answer's patches for one project. Its methods block; only `apply` and `undo` write."""

    where_to_read = ""
    """A sentence on where the answer is."""

    def __init__(self, project: Path, journal: Path) -> None:
        self.project = project.resolve()
        self.journal = Journal(journal, self.project)

    def preview(self, skipped: Collection[str] = (), accepted: Collection[str] = ()) -> Preview:
        decisions = Decisions(frozenset(skipped), frozenset(accepted))
        patches, overlay = self.patches, Overlay(self.project, self.sent)
        applied = replace(decisions, applied=self.journal.applied_pieces())
        preview = Preview(propose(patches, overlay, applied), decisions, overlay)
        if all(piece.is_optional and piece.conflict for piece in preview.pieces):
            raise OracleError(
                "no_patches",
                "\n  ".join(
                    ["The answer holds no patch."]
                    + [f"{change.title}: {piece.conflict}" for change, piece in preview.not_written]
                ),
                "Follow up, and ask for the change as a unified diff.",
            )
        return preview

    def refuse_conflicts(self, preview: Preview) -> None:
        if conflicts := preview.conflicts():
            raise OracleError(
                "patch_conflict",
                "\n  ".join(
                    [f"Nothing was changed: {count(len(conflicts), 'conflict')}.", *conflicts]
                ),
                "--check shows each change with its number. Say yes to one with --accept NUMBER, "
                "leave one out with --skip NUMBER, or choose files with --only. "
                f"{self.where_to_read}".strip(),
                conflicts=conflicts,
            )

    def apply(self, preview: Preview, *, despite_conflicts: bool = False) -> None:
        if not despite_conflicts:
            self.refuse_conflicts(preview)
        if preview.taken:
            keys = [piece.key for piece in preview.taken]
            self.journal.apply(keys, preview.overlay.before, preview.overlay.after)
        elif any(piece.is_applied for piece in preview.pieces):
            raise OracleError(
                "patch_already_applied", "The project already has these changes.", "Nothing to do."
            )
        else:
            lines = [f"{c.title} ({p.id}): {p.state}" for c, p in preview.not_written]
            raise OracleError(
                "patch_conflict",
                "\n  ".join(
                    ["Nothing was changed, since nothing is clearly meant as a change.", *lines]
                ),
                "--check shows the code, and --accept NUMBER applies it.",
                conflicts=lines,
            )

    def undo(self) -> list[str]:
        self._check_project()
        return self.journal.undo()

    def can_undo(self) -> bool:
        return bool(self.journal.steps())

    @cached_property
    def sent(self) -> SentVersions:
        return SentVersions(self.project)

    def _read(self, paths: Collection[str]) -> list[Patch]:
        raise NotImplementedError

    @cached_property
    def patches(self) -> list[Patch]:
        self._check_project()
        return self._read(Overlay(self.project, self.sent).known_paths)

    def _check_project(self) -> None:
        if not self.project.is_dir():
            raise OracleError(
                "project_missing",
                f"The project, {self.project}, is gone.",
                f"Move it back. {self.where_to_read}",
            )


class OutsidePatches(Patches):
    """An answer from anywhere. All such answers of a project share one record for undoing."""

    def __init__(self, project: Path, answer: str = "") -> None:
        super().__init__(project, project_state_dir(project) / JOURNAL)
        self._answer = answer

    def _read(self, paths: Collection[str]) -> list[Patch]:
        return patches_in(self._answer, [], paths)


class AnswerPatches(Patches):
    """A job's answer, with the files that were saved with it."""

    def __init__(self, store: JobStore, job: Job) -> None:
        self._store, self._job, self._folder = store, job, store.folder(job.id)
        super().__init__(job.project, self._folder.path / JOURNAL)
        self.where_to_read = f"The answer is in {self._folder.response}."

    def has_patches(self) -> bool:
        """Whether it holds any code that may be one. That is quicker to tell than what fits."""
        try:
            return any(
                patch.hunks or patch.listing or not patch.is_optional for patch in self.patches
            )
        except OracleError:
            return True  # The cause is worth showing.

    def applied_summary(self) -> str:
        """The files that this answer has changed, such as `a.py (2 of 3 changes), b.py`."""
        if not self.journal.applied_pieces():
            return ", ".join(f"{path} (edited since)" for path in self.journal.paths())
        pieces: dict[str, list[Piece]] = {}
        for change in self.preview().changes:
            offered = (
                piece for piece in change.pieces if piece.is_applied or not piece.is_optional
            )
            pieces.setdefault(change.path, []).extend(offered)
        files = []
        for path, own in pieces.items():
            if done := sum(piece.is_applied for piece in own):
                files.append(path + f" ({done} of {len(own)} changes)" * (done < len(own)))
        return ", ".join(files)

    def request_for_pi(self, preview: Preview) -> str:
        """Asks the agent to finish what does not fit."""
        unwanted = [
            f"{change.path}, hunk {piece.number}"
            for change, piece in preview.not_written
            if piece.fits and (piece.is_skipped or piece.is_optional)
        ]
        saved = {patch.source for patch in self.patches if patch.source}
        conflicts = self.preview(accepted=preview.decisions.accepted).conflicts()
        return prompt_text(
            "job/apply-conflicts",
            id=self._job.id,
            files=", ".join([str(self._folder.response), *sorted(saved)]),
            conflicts="\n".join(f"- {line}" for line in conflicts),
            unwanted="; ".join(unwanted) or "nothing",
        )

    @cached_property
    def sent(self) -> SentVersions:
        """A follow-up's model has also seen what the jobs before it sent, and what they wrote."""
        thread, sendings, written = [self._job], [], set()
        while (earlier := thread[0].follow_up_to_job_id) and (job := self._store.load(earlier)):
            thread.insert(0, job)
            written.update(AnswerPatches(self._store, job).journal.paths())
        for job in thread:
            if (folder := self._store.folder(job.id)).manifest.exists():
                manifest = folder.read_manifest()
                redacted = {redaction.path for redaction in manifest.redacted}
                sendings.append(SentPack(manifest.files, folder.uncommitted, redacted))
        return SentVersions(self.project, sendings, written)

    def _read(self, paths: Collection[str]) -> list[Patch]:
        if not self._job.source:
            raise no_answer(self._job)
        saved = [self._folder.artifacts / name for name in self._job.artifact_names]
        with self._folder.response.open("rb") as answer:
            return patches_in(read_source(answer), saved, paths)
