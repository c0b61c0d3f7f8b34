import asyncio
import os
from contextlib import aclosing

from oracle_tui.watching import watch_folders


async def test_two_changes_within_one_second_are_both_heard_as_on_wsl(tmp_path, monkeypatch):
    monkeypatch.setenv("WATCHFILES_FORCE_POLLING", "1")
    (notice := tmp_path.resolve() / "notice").touch()
    async with aclosing(watch_folders(notice.parent)) as batches, asyncio.timeout(30):
        assert await anext(batches) == set()
        for moment in (2_000_000_000.1, 2_000_000_000.2):
            os.utime(notice, (moment, moment))
            assert await anext(batches) == {notice}
