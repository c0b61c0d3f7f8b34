"""Writing and reading a pack in each format. No owner, time or machine shows in them."""

import os
import stat
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from itertools import chain
from pathlib import Path
from typing import IO, BinaryIO, NamedTuple, get_args

from oracle_tui.errors import OracleError
from oracle_tui.pack import markdown
from oracle_tui.providers.catalog import MIB, ArchiveFormat

REGULAR = stat.S_IFREG | 0o644
EXECUTABLE = stat.S_IFREG | 0o755
LINK = stat.S_IFLNK | 0o777
_EPOCH = 315_619_200  # 2 January 1980: zip has no earlier year, in any time zone.


class Member(NamedTuple):
    path: str
    mode: int
    size: int
    chunks: Iterable[bytes]
    """The content, or a link's target."""


Add = Callable[[Member], None]


def format_of(archive: Path) -> ArchiveFormat:
    endings: tuple[ArchiveFormat, ...] = get_args(ArchiveFormat)
    for ending in endings:
        if archive.name.lower().endswith(f".{ending}"):
            return ending
    raise OracleError(
        "invalid_archive_format",
        f"The ending of {archive.name!r} names no archive format.",
        "Use .tar.zst, .tar.gz, .zip or .md.",
        rejectedValue=archive.name,
        allowedValues=list(endings),
    )


def writer(file: BinaryIO, archive_format: ArchiveFormat) -> AbstractContextManager[Add]:
    if archive_format == "md":
        return _markdown_writer(file)
    return _zip_writer(file) if archive_format == "zip" else _tar_writer(file, archive_format)


def read_pack(archive: Path) -> Iterator[tuple[str, bytes]]:
    """The path and content of each regular file in a pack, its notes first."""
    archive_format = format_of(archive)
    with archive.open("rb") as file:
        if archive_format == "md":
            yield from markdown.sections(file.read())
            return
        if archive_format == "zip":
            import zipfile

            with zipfile.ZipFile(file) as zipped:
                for entry in zipped.infolist():
                    if not stat.S_ISLNK(entry.external_attr >> 16):
                        yield entry.filename, zipped.read(entry)
            return
        import tarfile

        with (
            _stream(file, archive_format, "rb") as raw,
            tarfile.open(fileobj=raw, mode="r|") as tar,
        ):
            for member in tar:
                if member.isfile() and (content := tar.extractfile(member)):
                    yield member.name, content.read()


def _stream(file: BinaryIO, archive_format: ArchiveFormat, mode: str) -> IO[bytes]:
    if archive_format == "tar.gz":
        import gzip

        return gzip.GzipFile("", mode, compresslevel=6, fileobj=file, mtime=0)  # type: ignore[return-value]
    import zstandard

    # Compression runs beside the scan. Each further thread would cost about 20 MB.
    parameters = zstandard.ZstdCompressionParameters.from_level(
        9,
        window_log=23,
        job_size=4 * MIB,
        overlap_log=7,
        enable_ldm=True,
        write_checksum=True,
        threads=2,
    )
    compressor = zstandard.ZstdCompressor(compression_params=parameters)
    stream: IO[bytes] = zstandard.open(file, mode, compressor, closefd=False)
    return stream


@contextmanager
def _tar_writer(file: BinaryIO, archive_format: ArchiveFormat) -> Iterator[Add]:
    """`TarFile.addfile` wants a file to read from, and a member comes as chunks."""
    import tarfile

    def add(member: Member) -> None:
        entry = tarfile.TarInfo(member.path)
        entry.mode, entry.mtime = stat.S_IMODE(member.mode), _EPOCH
        if member.mode == LINK:
            entry.type, entry.linkname = tarfile.SYMTYPE, os.fsdecode(b"".join(member.chunks))
            stream.write(entry.tobuf())
            return
        entry.size = member.size
        padding = bytes(-entry.size % tarfile.BLOCKSIZE)
        for chunk in chain([entry.tobuf()], member.chunks, [padding]):
            stream.write(chunk)

    with _stream(file, archive_format, "wb") as stream:
        yield add
        stream.write(bytes(2 * tarfile.BLOCKSIZE))


@contextmanager
def _markdown_writer(file: BinaryIO) -> Iterator[Add]:
    def add(member: Member) -> None:
        content = b"".join(member.chunks)
        if member.mode == LINK:
            target = content.decode(errors="replace")
            file.write(markdown.remark(member.path, f"A symbolic link to {target!r}."))
        else:
            file.write(markdown.section(member.path, content))

    file.write(markdown.OPENING)
    yield add


@contextmanager
def _zip_writer(file: BinaryIO) -> Iterator[Add]:
    import zipfile

    def add(member: Member) -> None:
        entry = zipfile.ZipInfo(member.path)
        entry.external_attr = member.mode << 16
        entry.compress_type, entry.file_size = zipfile.ZIP_DEFLATED, member.size
        with zipped.open(entry, "w") as content:
            content.writelines(member.chunks)

    with zipfile.ZipFile(file, "w") as zipped:
        yield add
