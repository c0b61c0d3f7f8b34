"""Files that go beside the pack: a log, a picture or a document, from anywhere."""

import os
import re
import tempfile
from collections.abc import Collection, Sequence
from itertools import count
from pathlib import Path

from msgspec import Struct

from oracle_tui import locations
from oracle_tui.errors import OracleError
from oracle_tui.pack.bans import uploadable_config
from oracle_tui.pack.file_kinds import is_text
from oracle_tui.pack.manifest import Redaction
from oracle_tui.pack.plan import plan_pack
from oracle_tui.pack.secret_check.file_names import is_secret
from oracle_tui.pack.secret_check.redaction import redact_bytes
from oracle_tui.text import ESCAPE_SEQUENCE, printable, size

MOST_ATTACHMENTS = 8
"""The sites take ten files with a message. The pack and a long question may be two of them."""
LARGEST_ATTACHMENT = 50 * 1024 * 1024
LARGEST_PICTURE = 20 * 1024 * 1024

_PICTURES = {
    "image/png": rb"\x89PNG\r\n",
    "image/jpeg": rb"\xff\xd8\xff",
    "image/gif": rb"GIF8[79]a",
    "image/webp": rb"RIFF....WEBP",
}
_COLOURS = re.compile(ESCAPE_SEQUENCE.encode())


class AttachedFile(Struct, frozen=True):
    name: str
    content: bytes
    """Without its secrets."""
    redacted: list[Redaction]


def picture_type(content: bytes) -> str | None:
    """The media type, if this is a picture that models can see."""
    known = (kind for kind, start in _PICTURES.items() if re.match(start, content, re.DOTALL))
    return next(known, None)


def read_attachments(
    project: Path, paths: Sequence[str], allow_secrets: Collection[str] = ()
) -> list[AttachedFile]:
    """The files as they are sent, each under a name of its own."""
    files = {project / path: path in allow_secrets for path in paths}
    if len(files) > MOST_ATTACHMENTS:
        raise OracleError(
            "attachment_refused",
            f"{len(files)} files are attached, and the most is {MOST_ATTACHMENTS}.",
            "Join logs into one file, or name files of the project as paths.",
        )
    attached: dict[str, AttachedFile] = {}
    for path, may_be_secret in files.items():
        check_attachment(path, may_be_secret=may_be_secret)
        content = path.read_bytes()
        if is_text(content):
            content = _COLOURS.sub(b"", content)  # They can part a secret from its name.
        name = _free_name(path, content, attached)
        attached[name.lower()] = AttachedFile(name, *redact_bytes(content, name))
    return list(attached.values())


def check_attachment(path: Path, *, may_be_secret: bool = False) -> None:
    """Raise unless a person may attach this file."""
    if "\0" in str(path) or not path.is_file():
        cause = "is no regular file" if os.path.lexists(path) else "does not exist"
        advice = "Check the spelling. To attach a command's output, pipe it into `ask`."
        raise OracleError("attachment_missing", f"{path} {cause}.", advice, rejectedValue=str(path))
    real = path.resolve()
    if not may_be_secret and (is_secret(str(path)) or is_secret(str(real))):
        raise OracleError(
            "attachment_secret",
            f"{path} holds secrets, to judge by its name, so it is not attached.",
            "Only a person can let one in, in the window's new-job dialog.",
            rejectedValue=str(path),
        )
    is_in_state = real.is_relative_to(locations.state_dir().resolve())
    if is_in_state and not real.is_relative_to(locations.jobs_dir().resolve()):
        raise _refused(path, "is among oracle-tui's sign-ins and other state", "Leave it out.")
    uploadable_config(real.parent)
    with real.open("rb") as file:
        limit = LARGEST_PICTURE if picture_type(file.read(16)) else LARGEST_ATTACHMENT
    if not 0 < (length := real.stat().st_size) <= limit:
        cause = f"is larger than {size(limit)}" if length else "is empty"
        raise _refused(path, cause, "Attach the part that matters, or leave it out.")


def check_agent_may_attach(project: Path, named: str) -> None:
    """An agent attaches what it could pack, or what is in the temporary folder."""
    check_attachment(project / named)
    real = (project / named).resolve()
    temporary = [Path(folder).resolve() for folder in (tempfile.gettempdir(), "/tmp")]
    # A home folder can lie inside the temporary one, as in some containers.
    private = (Path.home(), locations.agent_dir(), locations.jobs_dir())
    if real.is_relative_to(project):
        plan_pack(project, [str(real)])
    elif (
        not any(map(real.is_relative_to, temporary))
        or any(real.is_relative_to(folder.resolve()) for folder in private)
        or ".git" in real.parts
        or real.stat().st_nlink > 1
    ):
        advice = "Ask the user to attach it, with `oracle-tui ask --attach` or in the window."
        raise _refused(Path(named), "is outside the project and the temporary folder", advice)


def _free_name(path: Path, content: bytes, taken: Collection[str]) -> str:
    """The sites tell a picture by its ending."""
    name = Path(" ".join(printable(path.name).split()).lstrip(".")[-60:] or "attachment")
    stem, ending = name.stem, name.suffix
    kind = (picture_type(content) or "").removeprefix("image/")
    if kind and ending.lower().replace("jpg", "jpeg") != f".{kind}":
        stem, ending = name.name, f".{kind}"
    names = (f"{stem}{f'-{number}' * (number > 1)}{ending}" for number in count(1))
    return next(name for name in names if name.lower() not in (*taken, "prompt.md"))


def _refused(path: Path, cause: str, advice: str) -> OracleError:
    return OracleError("attachment_refused", f"{path} {cause}.", advice, rejectedValue=str(path))
