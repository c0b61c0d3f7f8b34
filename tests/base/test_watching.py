import asyncio
import os
from contextlib import aclosing
from unittest.mock import Mock

import pytest
import watchfiles.main
from watchfiles._rust_notify import WatchfilesRustInternalError

from oracle_tui.watching import watch_folders


async def test_two_changes_within_one_second_are_both_heard_as_on_wsl(tmp_path, monkeypatch):
    monkeypatch.setenv("WATCHFILES_FORCE_POLLING", "1")
    await hear_two_changes(tmp_path)


@pytest.mark.parametrize(
    "refusal",
    [WatchfilesRustInternalError("Too many open files"), OSError("OS file watch limit reached")],
)
async def test_changes_are_heard_when_the_system_has_no_watch_left(tmp_path, monkeypatch, refusal):
    monkeypatch.setattr(watchfiles.main, "RustNotify", Mock(side_effect=refusal))
    await hear_two_changes(tmp_path)


async def hear_two_changes(folder):
    (notice := folder.resolve() / "notice").touch()
    async with aclosing(watch_folders(notice.parent)) as batches, asyncio.timeout(30):
        assert await anext(batches) == set()
        for moment in (2_000_000_000.1, 2_000_000_000.2):
            os.utime(notice, (moment, moment))
            assert await anext(batches) == {notice}
