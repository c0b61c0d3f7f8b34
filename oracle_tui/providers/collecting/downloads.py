"""Saves an answer's files at once, before they expire. A failure costs that file alone."""

import asyncio
import hashlib
import mimetypes
import re
from collections.abc import AsyncIterator, Sequence
from pathlib import Path
from urllib.parse import urljoin

import aiofiles
from playwright.async_api import TimeoutError as ActionTimeout

from oracle_tui.config import is_loopback
from oracle_tui.errors import explain
from oracle_tui.files import private_dir, private_opener
from oracle_tui.providers.browser import tab as tabs
from oracle_tui.providers.browser import transfers
from oracle_tui.providers.browser.requests import Unreadable
from oracle_tui.providers.browser.tab import BROWSER_ERRORS
from oracle_tui.providers.browser.transfers import Unavailable
from oracle_tui.providers.collecting import page_turn
from oracle_tui.providers.contract import Artifact
from oracle_tui.providers.links import host
from oracle_tui.providers.site import FileOffer, FileSource, Site
from oracle_tui.providers.site_job import SiteJob
from oracle_tui.text import one_line

MOST_FILES = 100
FILE_SECONDS = 600
LONGEST_RETRY_SECONDS = 30
FULL_DISK_WAITS = (1, 3, 10)
"""Seconds before each new try at the files that did not fit. Someone is waiting for the job."""
DISK_FULL = "the disk is full"
LONGEST_STEM_BYTES = 120
LONGEST_ENDING = 25


async def save_files(job: SiteJob, offers: Sequence[FileOffer]) -> list[Artifact]:
    downloader = Downloader(job, offers)
    artifacts = [await downloader.save(offer) for offer in offers[:MOST_FILES]]
    for seconds in FULL_DISK_WAITS:
        if unsaved := [index for index, it in enumerate(artifacts) if it.error == DISK_FULL]:
            await asyncio.sleep(seconds)
        for index in unsaved:
            artifacts[index] = await downloader.save(offers[index])
    too_many = f"only {MOST_FILES} files are saved"
    return artifacts + [_unsaved(job, offer, too_many) for offer in offers[MOST_FILES:]]


class Downloader:
    def __init__(self, job: SiteJob, offers: Sequence[FileOffer]) -> None:
        self._job = job
        self._folder = ArtifactFolder(job.handle.folder / "artifacts")
        self._names = [offer.name for offer in offers]

    async def save(self, offer: FileOffer) -> Artifact:
        try:
            async with asyncio.timeout(FILE_SECONDS):
                artifact = await self._fetch_or_click(offer)
        except (Unreadable, OSError, *BROWSER_ERRORS) as error:
            await self._job.tab.look()  # Raises if the browser was lost; the job then reopens it.
            return _unsaved(self._job, offer, _cause(error))
        self._job.handle.log(f"Saved {artifact.file_name}")
        return artifact

    async def _fetch_or_click(self, offer: FileOffer) -> Artifact:
        try:
            return await self._fetch_twice(offer)
        except Unavailable:
            raise
        except Unreadable:
            # A click cannot tell two files of one name apart.
            if self._names.count(offer.name) > 1 or not (path := await self._click(offer)):
                raise
        return await self._folder.put(offer.name, _read(path))

    async def _fetch_twice(self, offer: FileOffer) -> Artifact:
        try:
            return await self._fetch(offer)
        except Unreadable as error:
            if not error.is_temporary:
                raise
            await asyncio.sleep(min(error.retry_after or 1, LONGEST_RETRY_SECONDS))
        return await self._fetch(offer)

    async def _fetch(self, offer: FileOffer) -> Artifact:
        if offer.content is not None:
            return await self._folder.put(offer.name, _whole(offer.content))
        site = self._job.site
        source = await site.locate(self._job.handle.delivery.conversation_id or "", offer)
        return await self._folder.put(source.name, stream(site, source))

    async def _click(self, offer: FileOffer) -> Path | None:
        """The file as the page's own button downloads it."""
        timeout = tabs.CONTROL_SECONDS * 1000
        try:
            async with self._job.tab.page.expect_download(timeout=timeout) as started:
                if not await page_turn.click_file(self._job, offer.name, offer.label):
                    raise Unreadable("it has no button")
        except (Unreadable, ActionTimeout):
            return None
        return await (await started.value).path()


class ArtifactFolder:
    """A job's `artifacts/` folder, where no file replaces another."""

    def __init__(self, path: Path) -> None:
        self._path = private_dir(path)
        self._taken: set[str] = set()

    async def put(self, name: str, chunks: AsyncIterator[bytes]) -> Artifact:
        path = self._path / free_name(name, self._taken)
        digest, length = hashlib.sha256(), 0
        try:
            async with aiofiles.open(path, "wb", opener=private_opener) as file:
                async for chunk in chunks:
                    transfers.check_length(length := length + len(chunk))
                    digest.update(chunk)
                    await file.write(chunk)
        except BaseException:
            path.unlink(missing_ok=True)
            raise
        self._taken.add(path.name.casefold())
        kind = mimetypes.guess_type(path.name)[0] or "application/octet-stream"
        return Artifact(name, path.name, str(path), length, digest.hexdigest(), kind)


def free_name(name: str, taken: set[str]) -> str:
    """A plain, visible file name that is not among the case-folded `taken`."""
    plain = re.sub(r"[^\w.+@() -]", "_", re.split(r"[/\\]", name)[-1]).strip(". -") or "file"
    stem, dot, ending = plain.partition(".")
    stem = stem.encode()[:LONGEST_STEM_BYTES].decode(errors="ignore")
    numbers = ["", *(f"-{n}" for n in range(2, len(taken) + 2))]
    candidates = (f"{stem}{number}{dot}{ending[-LONGEST_ENDING:]}" for number in numbers)
    return next(it for it in candidates if it.casefold() not in taken)


def stream(site: Site, source: FileSource) -> AsyncIterator[bytes]:
    """The file's bytes, if its address is one that the site may send the browser to."""
    if source.content is not None:
        return _whole(source.content)
    tab = site.tab
    url = urljoin(f"{tab.origin}/", source.url)
    # Only a site on this machine may send the browser to this machine.
    is_safe = is_loopback(tab.origin) if is_loopback(url) else url.startswith("https://")
    if not is_safe or "\\" in url:
        raise Unavailable("its address is not a safe one")
    if url.startswith(f"{tab.origin}/"):
        access = {"credentials": "omit"} if source.is_signed else {"headers": source.headers}
        return transfers.from_site(tab, url, access)
    if source.is_signed or any(f".{host(url)}".endswith(f".{it}") for it in site.file_hosts):
        return transfers.from_other_host(tab, url, with_cookies=not source.is_signed)
    raise Unavailable(f"it is on {host(url)}, which is not one of the site's file hosts")


def _unsaved(job: SiteJob, offer: FileOffer, cause: str) -> Artifact:
    job.handle.log(f"Could not save {offer.name}: {cause}")
    return Artifact(offer.name, unconfirmed=True, error=cause)


def _cause(error: Exception) -> str:
    if explain(error).code == "disk_full":
        return DISK_FULL
    # A signed address is as good as a key.
    return one_line(re.sub(r"https?://\S+", "…", str(error)), 200) or "it timed out"


async def _read(path: Path) -> AsyncIterator[bytes]:
    async with aiofiles.open(path, "rb") as file:
        while chunk := await file.read(transfers.CHUNK):
            yield chunk


async def _whole(content: bytes) -> AsyncIterator[bytes]:
    yield content
