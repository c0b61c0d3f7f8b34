"""Every program that the guard knows, by name."""

from oracle_tui.guard.calls import Program
from oracle_tui.guard.programs import code, disks, files, find, git, launchers, outputs

_PROGRAMS: dict[str, Program] = {
    **code.PROGRAMS,
    **disks.PROGRAMS,
    **files.PROGRAMS,
    **launchers.PROGRAMS,
    **outputs.PROGRAMS,
    "find": find.find,
    "fd": find.fd,
    "fdfind": find.fd,
    "git": git.git,
}


def program_named(name: str) -> Program:
    """`mkfs.ext4`, `newfs_apfs` and `python3.12` go by their family; `grm` is GNU's `rm`."""
    family = next(filter(name.startswith, ("mkfs", "newfs", "partclone", "python")), name)
    return _PROGRAMS.get(family) or _PROGRAMS.get(family.removeprefix("g")) or files.any_other
