"""Our reading of words against bash's own. These commands only print."""

import subprocess
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

from oracle_tui.guard.markers import plain
from oracle_tui.guard.path_check import PathCheck
from oracle_tui.guard.scope import ShellScope
from oracle_tui.guard.shell import Shell

SETTINGS = "a=/x/y.z; b='p  q'; e=; "
PIECES = [
    *("w", "/", "é", "-", "''", '""', "'s $a'", r"\;", r"\\", "\\\n", r"$'\x41\t'", "{m,n}"),
    *("${a}", "$a/", '"$b"', "${b}", "${e}", '"${e:-d f}"', "${e:+k}", "${a%/*}", "${a##*.}"),
    *(r'"\$\q"', "$(echo u  v)", '"$(echo "$b")"', "`echo t`"),
]
words = st.lists(st.sampled_from(PIECES), min_size=1, max_size=4).map("".join)


@settings(max_examples=60)
@given(st.lists(words, min_size=4, max_size=8))
def test_words_expand_as_in_bash(arguments):
    command = f"{SETTINGS}printf '%s\\0' first {' '.join(arguments)} last"
    printed = subprocess.run(["bash", "-c", command], capture_output=True, check=True).stdout
    calls = []
    Shell(PathCheck(Path("/srv/shop")), calls.append).run(command, ShellScope("/srv/shop"))
    assert [plain(argument) for argument in calls[-1][2:]] == printed.decode().split("\0")[:-1]
