"""An answer applied to some files in memory, as if they had been sent just so."""

from pathlib import Path
from typing import NamedTuple

from oracle_tui.answers.overlay import Overlay
from oracle_tui.answers.parsing.sources import patches_in
from oracle_tui.answers.patcher import Decisions
from oracle_tui.answers.pieces import Piece
from oracle_tui.answers.proposal import propose
from oracle_tui.answers.sent_versions import SentPack, SentVersions
from tests.support.repos import write_files
from tests.support.sloppy_diffs import packed


class Proposed(NamedTuple):
    written: dict[str, str | None]
    """What the pieces that are taken would write, whether or not others hold them up."""
    pieces: list[Piece]

    @property
    def is_held_up(self):
        return any(piece.holds_up for piece in self.pieces)

    @property
    def left_out(self):
        return "\n".join(piece.state for piece in self.pieces if not piece.is_taken)


def proposed(folder: Path, files, answer, accepted=()):
    sent = {path: text.encode() for path, text in files.items()}
    write_files(folder, sent)
    overlay = Overlay(folder, SentVersions(folder, [SentPack(packed(sent), folder / "none.zip")]))
    changes = propose(patches_in(answer, [], sent), overlay, Decisions(accepted=accepted))
    written = {
        path: version and version.content.decode(errors="replace")
        for path, version in overlay.after.items()
    }
    return Proposed(written, [piece for change in changes for piece in change.pieces])
