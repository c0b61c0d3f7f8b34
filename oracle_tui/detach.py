"""Starting one of our modules as a process that outlives its caller and the terminal."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from subprocess import DEVNULL, Popen

from oracle_tui.files import private_opener
from oracle_tui.locations import PYTHON


def detach(
    module: str,
    log: Path,
    *,
    variables: Mapping[str, str] = {},
    descriptors: Sequence[int] = (),
) -> Popen[bytes]:
    """The process inherits `descriptors`, and gets their numbers as its arguments."""
    with open(log, "wb", opener=private_opener) as output:
        return Popen(
            [*PYTHON, module, *map(str, descriptors)],
            pass_fds=descriptors,
            env={**os.environ, **variables},
            cwd="/",
            stdin=DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
            umask=0o077,
        )
