"""Every program that the guard knows: what it would do, and when it only reads."""

import posixpath
from collections.abc import Callable, Iterator
from typing import NamedTuple

from oracle_tui.guard.calls import Behaviour, Call, Harm, Outcome, Output, absolute
from oracle_tui.guard.markers import UNKNOWN
from oracle_tui.guard.programs import disks, files, find, launchers, outputs, reading
from oracle_tui.guard.programs.code import interpreter
from oracle_tui.guard.programs.files import OnOperands, ToOption
from oracle_tui.guard.programs.git import git
from oracle_tui.guard.programs.launchers import Wrapper
from oracle_tui.guard.programs.outputs import Prints
from oracle_tui.guard.programs.reading import Reads, always, only, unless


class Program(NamedTuple):
    """By default it runs nothing that it is given, and is not known to only read."""

    does: Behaviour = files.output_option
    reads: Reads | None = None
    launches: Callable[[list[str]], list[list[str]]] = lambda _: []
    """The commands that must only read as well."""


def behaviour_of(name: str) -> Behaviour:
    program = _known(name)
    return program.does if program else _unknown


def _known(name: str) -> Program | None:
    """`mkfs.ext4`, `newfs_apfs` and `python3.12` go by their family; `grm` is GNU's `rm`."""
    family = next(filter(name.startswith, ("mkfs", "newfs", "partclone", "python")), name)
    return PROGRAMS.get(family) or PROGRAMS.get(family.removeprefix("g"))


def _unknown(call: Call) -> Iterator[Outcome]:
    """Any program may be a wrapper, as `nohup`, `uv run` and `rtk proxy` are."""
    yield from files.output_option(call)
    yield from launchers.wrapped_command(call, _can_harm)
    call.paths.note_named(call.args)
    yield Output(UNKNOWN)


def _can_harm(word: str) -> bool:
    does = behaviour_of(posixpath.basename(word) if "/bin/" in word else word)
    return does not in (_unknown, files.output_option) and not isinstance(does, Prints)


_WORD = rf"[^-\s{UNKNOWN}][^\s{UNKNOWN}]*"
_VERSION = only("--version")
_ROWS = {
    # They delete, overwrite or lock files.
    "rm srm unlink wipe": Program(OnOperands(Harm.DELETE)),
    "del-cli rimraf trash trash-put": Program(files.delete_trees),
    "cp ditto install ln mv": Program(files.copy),
    "chattr chflags chgrp": Program(OnOperands(Harm.PERMISSIONS, own_operands=1)),
    "chmod": Program(files.chmod),
    "chown": Program(files.chown),
    "bzip2 xz": Program(files.compress),
    "gzip": Program(files.compress, only(r"-(l|t|dc|cd)( [^-\s]\S*)+")),
    "ed ex sponge": Program(OnOperands(Harm.EDIT)),
    "nvim vi vim": Program(OnOperands(Harm.EDIT, "-c", only_with="-c -e -s")),
    "curl gpg pandoc partclone pv": Program(ToOption("-o --output")),
    "dc3dd dcfldd dd": Program(files.dd),
    "ddrescue": Program(OnOperands(Harm.OVERWRITE, "-b -r", own_operands=1)),
    "fd fdfind": Program(find.fd, unless("-x -X --exec --exec-batch")),
    "find": Program(find.find, reading.find_reads, reading.commands_of_find),
    "gio": Program(files.gio),
    "git": Program(git, reading.git_reads),
    "patch": Program(OnOperands(Harm.EDIT, "-p -i -d")),
    "qemu-img": Program(files.qemu_img),
    "rclone": Program(files.rclone),
    "rsync": Program(files.rsync),
    "sed": Program(OnOperands(Harm.EDIT, "-e -f", "-i -I --in-place"), reading.sed_reads),
    "setfacl": Program(OnOperands(Harm.PERMISSIONS, "-m -x")),
    "shred": Program(OnOperands(Harm.OVERWRITE, "-n -s --iterations --size")),
    "sort": Program(outputs.sort, unless("-o --output --compress-program")),
    "tar": Program(files.tar, only(r"-?[vzjJ]*t[vzjJ]*f [^-\s:]+[^\s:]*")),
    "tee": Program(files.tee),
    "truncate": Program(OnOperands(Harm.OVERWRITE, "-s -r --size --reference")),
    "wget": Program(ToOption("-O --output-document")),
    "zip": Program(OnOperands(Harm.MOVE, "-x", only_with="-m --move", own_operands=1)),
    **{name: Program(tool) for name, tool in disks.TOOLS.items()},
    # They run code, or other programs in a way that the rule for unknown wrappers would miss.
    "awk": Program(interpreter, reading.awk_reads),
    "node python python3": Program(interpreter, _VERSION),
    "bun perl php ruby": Program(interpreter),
    "ash bash csh dash fish ksh sh tcsh zsh": Program(launchers.shell),
    # The grammar hands keywords over as commands after a syntax error.
    "! { builtin coproc do elif else if then while": Program(Wrapper()),
    "at batch": Program(lambda call: [call.running(["sh"])]),
    "cmake": Program(launchers.cmake),
    "command": Program(
        Wrapper(runs_nothing="-v -V"), always, lambda args: [] if args[:1] == ["-v"] else [args]
    ),
    "doas pkexec run0": Program(
        Wrapper("-u -C --user", folder="-D --chdir", clears_environment=True)
    ),
    "env": Program(
        Wrapper("-u --unset -P", folder="-C --chdir", shell_source="-S --split-string"),
        always,
        lambda args: [args],
    ),
    "nice": Program(Wrapper("-n --adjustment"), always, lambda args: [args]),
    "parallel": Program(launchers.parallel),
    "ssh": Program(launchers.ssh),
    "su": Program(launchers.su),
    "sudo": Program(
        Wrapper(
            "-u -g -p -C -h -R -T -U --user --group --prompt",
            folder="-D --chdir",
            runs_nothing="-l",
            clears_environment=True,
        )
    ),
    "time": Program(Wrapper("-f -o --format --output"), always, lambda args: [args]),
    "timeout": Program(
        Wrapper("-k -s --kill-after --signal", own_operands=1),
        reading.timeout_reads,
        lambda args: [args[1:]],
    ),
    "tmux": Program(launchers.tmux),
    "watch": Program(Wrapper("-n --interval", joins_for_shell=True)),
    "xargs": Program(launchers.xargs, reading.xargs_reads, reading.commands_of_xargs),
    # What they run stays in a container, or is only looked up.
    "docker": Program(reads=only(r"(ps|images|logs)( -[aq]| --tail[ =]\d+| \w[\w.-]*)*")),
    "adb docker-compose incus kubectl lxc man nerdctl oc podman tldr": Program(),
    # Their output may become a path or a script.
    ": cd true": Program(Prints(lambda _: ""), always),
    "base64": Program(Prints(outputs.decoded), unless("-o --output")),
    "basename": Program(Prints(outputs.basename), always),
    "cat head tac tail": Program(Prints(outputs.passed_on), always),
    "dirname": Program(Prints(outputs.dirname), always),
    "echo": Program(Prints(outputs.echo), always),
    "egrep fgrep grep": Program(Prints(outputs.grep), always),
    "ls": Program(Prints(outputs.ls), always),
    "mkdir": Program(Prints(outputs.mkdir)),
    "mktemp": Program(Prints(outputs.mktemp)),
    "printenv": Program(outputs.printenv, always),
    "printf": Program(Prints(lambda call: outputs.printf(call.args)), reading.printf_reads),
    "pwd": Program(Prints(lambda call: call.cwd), always),
    "readlink realpath": Program(
        Prints(lambda call: absolute(outputs.last_operand(call), call.cwd)), always
    ),
    "rev": Program(
        Prints(lambda call: "\n".join(line[::-1] for line in call.stdin.splitlines())), always
    ),
    "set": Program(Prints(lambda _: ""), only(r"-[eux]+|-[eux]*o pipefail")),
    "tr": Program(Prints(lambda call: call.stdin if call.args[:1] == ["\\n"] else UNKNOWN), always),
    "uniq": Program(Prints(outputs.passed_on), only(rf"(-[cdiu]+ ?)*({_WORD})?")),
    "which": Program(Prints(outputs.last_operand), always),
    # Other readers.
    """break cksum cmp column comm continue cut df diff du exit expand expr false fold free groups
    hexdump id join jq md5sum nl nproc od paste pgrep ps seq sha1sum sha256sum sha512sum shasum
    sleep stat strings type uname uptime wc whoami zcat""": Program(reads=always),
    "[ test": Program(reads=reading.brackets_read),
    "[[": Program(reads=reading.double_brackets_read),
    "cargo gcc rustc": Program(reads=_VERSION),
    "date": Program(reads=only(r"(-u ?)?(\+(?!.* [-\d]).*|-I\w*|-R)?")),
    "file": Program(reads=unless("-C --compile")),
    "go": Program(reads=only("version")),
    "hostname": Program(reads=only("(-[fs])?")),
    "lsof": Program(reads=unless("-D")),
    "npm": Program(_unknown, only(r"--version|(ls|list)( --depth=\d| [\w@][\w@/.-]*)*")),
    "pip pip3": Program(reads=only(r"--version|list|freeze|show( \w[\w.-]*)+")),
    "rg": Program(reads=unless("--pre --hostname-bin")),
    "ss": Program(reads=unless("-D -K --diag --kill")),
    "tree": Program(reads=unless("-o -R")),
    "unzip": Program(reads=only(r"-[lp]( [^-\s]\S*)+")),
    "xxd": Program(reads=only(rf"(-[lsc] ?\d+ ?|-p ?)*({_WORD})?")),
    "yq": Program(
        reads=unless(
            "-i -s --inplace --in-place --split-exp-file --security-enable-system-operator"
        )
    ),
}
PROGRAMS = {name: program for names, program in _ROWS.items() for name in names.split()}
