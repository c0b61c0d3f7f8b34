import os
import subprocess
import sys

from oracle_tui.temporary import temporary_folder

DIE_INSIDE = """
import os, sys
from oracle_tui.temporary import temporary_folder
with temporary_folder(sys.argv[1]) as folder:
    (folder / "secret").touch()
    os._exit(0)
"""


def test_the_folder_of_a_dead_process_is_removed_but_no_other(tmp_path):
    (unrelated := tmp_path / "oracle-tmp-notes").mkdir()
    (half_made := tmp_path / "oracle-tmp-12345678").mkdir()
    for folder in (unrelated, half_made):
        os.utime(folder, (0, 0))
    with temporary_folder(str(tmp_path)) as live:
        subprocess.run([sys.executable, "-c", DIE_INSIDE, tmp_path], check=True)
        assert list(tmp_path.rglob("secret"))
        with temporary_folder(str(tmp_path)):
            assert live.is_dir() and not list(tmp_path.rglob("secret"))
    assert list(tmp_path.iterdir()) == [unrelated]
