from typing import NamedTuple

import pytest

from oracle_tui.pack.archive import write_pack
from oracle_tui.pack.formats import read_pack
from oracle_tui.pack.manifest import DIFF, README, Manifest
from oracle_tui.pack.plan import plan_pack


class Packed(NamedTuple):
    manifest: Manifest
    members: dict[str, bytes]

    @property
    def files(self):
        return {file.path for file in self.manifest.files}

    @property
    def left_out(self):
        return {entry.path: entry.reason for entry in self.manifest.left_out}

    @property
    def changes_left_out(self):
        return {entry.path: entry.reason for entry in self.manifest.changes_left_out}

    @property
    def diff(self):
        return self.members[DIFF].decode()

    @property
    def readme(self):
        return self.members[README].decode()

    def holds(self, text):
        """Whether `text` is anywhere in the archive or its manifest."""
        return text in repr(self.manifest) or text.encode() in b"".join(self.members.values())


@pytest.fixture
def pack(tmp_path):
    def pack(project, *paths, output="pack.tar.zst", limit=10**9, **options):
        plan = plan_pack(project, paths or ["."], **options)
        manifest = write_pack(plan, tmp_path / output, limit=limit)
        return Packed(manifest, dict(read_pack(tmp_path / output)))

    return pack
