"""Programs that delete, overwrite or lock files."""

import os
import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass
from fnmatch import fnmatchcase
from itertools import pairwise
from pathlib import Path

from oracle_tui.guard.calls import (
    REMOTE_HOME,
    Call,
    Discard,
    Effect,
    Harm,
    Outcome,
    Output,
    absolute,
)
from oracle_tui.guard.markers import ALL_FILES, UNKNOWN, has_wildcard, plain
from oracle_tui.guard.options import Options

RECURSIVE = "-r -R --recursive"


@dataclass(frozen=True)
class OnOperands:
    """A program that does `harm` to its operands, all but the first `own_operands`.

    `valued` lists the options that take a value. With `only_with`, it needs one of those options.
    """

    harm: Harm
    valued: str = ""
    only_with: str = ""
    own_operands: int = 0
    always_recursive: bool = False

    def __call__(self, call: Call) -> Iterator[Outcome]:
        options = Options(call.args, self.valued)
        if options.has("--help --version") or (self.only_with and not options.has(self.only_with)):
            return
        for path in options.operands[self.own_operands :]:
            yield Effect(self.harm, path, self.always_recursive or options.has(RECURSIVE))


@dataclass(frozen=True)
class ToOption:
    """A program that writes the file named by one of `names`."""

    names: str

    def __call__(self, call: Call) -> Iterator[Outcome]:
        for path in Options(call.args, self.names).values(self.names):
            yield Effect(Harm.OVERWRITE, path)


def copy(call: Call) -> Iterator[Outcome]:
    """`cp`, `mv`, `ln` and `install`."""
    options = Options(call.args, "-t -m -o -g -S --target-directory --mode --owner --group")
    *sources, target = [*options.operands, *options.values("-t --target-directory")] or [""]
    if not (sources and target) or sources == [target]:
        return
    if call.name.endswith("mv"):
        yield from (Effect(Harm.MOVE, source, recursive=True) for source in sources)
    if not options.has("-n --no-clobber"):
        yield from _overwritten(call, sources, target)


def _overwritten(call: Call, sources: list[str], target: str) -> list[Effect]:
    """What is written over, whether `target` is a file or a folder."""
    effects = [Effect(Harm.OVERWRITE, target)] if target.strip("/.") else []
    for source in sources:
        name = posixpath.basename(source.rstrip("/"))
        if name in ("memory", ".ouroboros"):
            effects.append(Effect(Harm.EDIT, f"{target}/{name}", recursive=True))
        elif has_wildcard(name) or name == ALL_FILES:
            # A pattern picks among the source's files, so it does not replace all of the target's.
            effects.append(Effect(Harm.EDIT, f"{target}/{name}"))
        elif name not in ("", ".", ".."):
            effects.append(Effect(Harm.OVERWRITE, f"{target}/{name}"))
    return [e for e in effects if not call.paths.is_new_copy(absolute(e.path, call.cwd))]


def rsync(call: Call) -> Iterator[Outcome]:
    options = Options(call.args, "-e -f --exclude --exclude-from --filter --include --rsh")
    *sources, target = options.operands or [""]
    if options.has("-n --dry-run --list-only") or not sources:
        return
    if options.has("--remove-source-files"):
        yield from (Effect(Harm.MOVE, source, recursive=True) for source in sources)
    if remote := re.fullmatch(r"[^/:]*:(?!:|//)(?:~/?)?(.*)", target):
        target = posixpath.join(REMOTE_HOME, remote[1])  # Its paths count like ours.
    yield from _overwritten(call, sources, target)
    if not any(name.startswith("--del") for name, _ in options.given):
        return
    spared = [] if ("--delete-excluded", "") in options.given else options.values("--exclude")
    for source in sources:
        mirror = posixpath.join(target, posixpath.basename(source))
        if has_wildcard(posixpath.basename(source)):
            continue
        yield Discard(mirror)
        for place in call.paths.inside(absolute(mirror, call.cwd)):
            if not any(fnmatchcase(place.name, plain(pattern).strip("/")) for pattern in spared):
                yield Effect(Harm.DELETE, f"{mirror}/{place.name}", recursive=True)


def rclone(call: Call) -> Iterator[Outcome]:
    verb, *args = call.args or [""]
    if verb == "sync" and len(args) > 1:
        yield call.running(["rsync", "--delete", f"{args[0]}/", *args[1:]])
    elif verb == "purge":
        yield from delete_trees(call.running([verb, *args]))


def chmod(call: Call) -> Iterator[Outcome]:
    # A mode such as `-rwx` looks like an option.
    options = Options([re.sub(r"^-(?=[rwxXst]+$)", "a-", arg) for arg in call.args])
    mode, paths = _setting_and_paths(options)
    recursive = options.has("-R --recursive")
    only_grants = r"u\+[rwxX]+" if recursive else r"u\+[rwxX]+|[ugoa]*\+[rxX]+"
    if not re.fullmatch(only_grants, mode):
        harm = Harm.LOCK if _locks_owner_out(mode, recursive=recursive) else Harm.PERMISSIONS
        yield from (Effect(harm, path, recursive) for path in paths)


def _locks_owner_out(mode: str, *, recursive: bool) -> bool:
    """The owner needs to read a file, and also to enter the folders of a tree."""
    needed, digits_with_them = ("rx", "57") if recursive else ("r", "4567")
    if re.fullmatch("[0-7]+", mode):
        return mode.zfill(3)[-3] not in digits_with_them
    return bool(re.search(rf"(^|,|[ua][ugo]*)(-\w*[{needed}]|=($|,))", mode))


def _setting_and_paths(options: Options) -> tuple[str, list[str]]:
    """The mode or owner comes first, unless it is copied from another file."""
    if options.has("--reference") or not options.operands:
        return "", options.operands
    return options.operands[0], options.operands[1:]


def chown(call: Call) -> Iterator[Outcome]:
    """Giving a home folder to its own user is a repair."""
    options = Options(call.args)
    owner, paths = _setting_and_paths(options)
    user = owner.partition(":")[0]
    homes = [f"/home/{user}", f"/Users/{user}", REMOTE_HOME] if user else []
    if user in (UNKNOWN, os.environ.get("USER")):
        homes.append(str(Path.home()))
    for path in paths:
        if absolute(path, call.cwd) not in homes:
            yield Effect(Harm.PERMISSIONS, path, options.has(RECURSIVE))


def dd(call: Call) -> Iterator[Outcome]:
    for arg in call.args:
        if arg.startswith("of="):
            yield Effect(Harm.OVERWRITE, arg.removeprefix("of="))


def tee(call: Call) -> Iterator[Outcome]:
    options = Options(call.args)
    for path in options.operands:
        call.written[absolute(path, call.cwd)] = call.stdin
        yield Effect(Harm.EDIT if options.has("-a --append") else Harm.OVERWRITE, path)
    yield Output(call.stdin)


def tar(call: Call) -> Iterator[Outcome]:
    # As in `tar czf`, the first options need no dash.
    args = [re.sub(r"^(?=\w)", "-", first) for first in call.args[:1]] + call.args[1:]
    options = Options(args, "-f -C --file --directory --exclude")
    if options.has("-c --create"):
        yield Effect(Harm.OVERWRITE, options.value("-f --file") or "")
    if options.has("--remove-files"):
        for path in options.operands:
            folder = options.value("-C --directory") or "."
            yield Effect(Harm.DELETE, posixpath.join(folder, path), recursive=True)


def compress(call: Call) -> Iterator[Outcome]:
    """Compressing in place takes the original away."""
    options = Options(call.args)
    if not options.has("-c -d -k -l -t --stdout --decompress --keep --list --test"):
        yield from (Effect(Harm.MOVE, path, options.has(RECURSIVE)) for path in options.operands)


def qemu_img(call: Call) -> Iterator[Outcome]:
    verb, *paths = Options(call.args, "-b -B -f -F -o -O").operands or [""]
    written = {"convert": paths[-1:], "create": paths[:1]}.get(verb, [])
    yield from (Effect(Harm.OVERWRITE, path) for path in written)
    yield from dd(call)


def output_option(call: Call) -> Iterator[Outcome]:
    """Whatever the program, these options name a file that it writes. A bare `-o` need not."""
    args = [part for arg in call.args for part in arg.split("=", 1)]
    for option, path in pairwise(args):
        if re.fullmatch(r"--?(out|output)(-?file)?", option):
            yield Effect(Harm.OVERWRITE, path)


def gio(call: Call) -> Iterator[Outcome]:
    if call.args[:1] == ["trash"]:
        yield from delete_trees(call)


delete_trees = OnOperands(Harm.DELETE, always_recursive=True)
