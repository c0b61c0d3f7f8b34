"""Saves an answer's files at once, before they expire. A failure costs that file alone."""

import asyncio
import base64
import errno
import hashlib
import mimetypes
import os
import re
from collections.abc import AsyncIterator, Iterable
from pathlib import Path
from urllib.parse import urljoin

import aiofiles
from playwright.async_api import Download

from oracle_tui.config import is_loopback
from oracle_tui.files import private_dir, private_opener
from oracle_tui.providers.browser import tab as tabs
from oracle_tui.providers.browser.requests import Unreadable
from oracle_tui.providers.browser.tab import BROWSER_ERRORS, Tab
from oracle_tui.providers.catalog import MIB
from oracle_tui.providers.contract import Artifact, Interrupted
from oracle_tui.providers.flow import page_turn
from oracle_tui.providers.flow.site_job import SiteJob
from oracle_tui.providers.links import host
from oracle_tui.providers.site import FileOffer, FileSource
from oracle_tui.text import one_line, size

LARGEST_FILE = 512 * MIB
MOST_FILES = 100
FILE_SECONDS = 600

_OPEN = """async ({ origin, url, access }) => {
  if (location.origin !== origin) throw new Error("the page has left the site");
  const reply = await fetch(url, access);
  return { status: reply.status, blob: await reply.blob() };
}"""
_SLICE = """({ blob }, [start, end]) => new Promise((resolve, reject) => {
  const reader = Object.assign(new FileReader(), { onerror: reject });
  reader.onload = () => resolve(reader.result.split(",")[1] ?? "");
  reader.readAsDataURL(blob.slice(start, end));
})"""


class ArtifactFolder:
    """A job's `artifacts/` folder, where no file replaces another."""

    def __init__(self, folder: Path) -> None:
        self._folder = private_dir(folder)
        self._taken: set[str] = set()

    async def put(self, name: str, chunks: AsyncIterator[bytes]) -> Artifact:
        path = self._folder / free_name(name, self._taken)
        digest, length = hashlib.sha256(), 0
        try:
            async with aiofiles.open(path, "wb", opener=private_opener) as file:
                async for chunk in chunks:
                    _check_length(length := length + len(chunk))
                    digest.update(chunk)
                    await file.write(chunk)
        except BaseException:
            path.unlink(missing_ok=True)
            raise
        self._taken.add(path.name.casefold())
        kind = mimetypes.guess_type(path.name)[0] or "application/octet-stream"
        return Artifact(name, path.name, str(path), length, digest.hexdigest(), kind)


async def save_files(
    job: SiteJob, offers: Iterable[FileOffer], rivals: Iterable[str]
) -> list[Artifact]:
    folder = ArtifactFolder(job.handle.folder / "artifacts")
    artifacts = [await folder.put("other-answer.md", _whole(text.encode())) for text in rivals]
    offers = list(offers)
    names = [offer.name for offer in offers]
    for index, offer in enumerate(offers):
        try:
            if index >= MOST_FILES:
                raise Unreadable(f"only {MOST_FILES} files are saved")
            async with asyncio.timeout(FILE_SECONDS):
                artifacts.append(await _save(job, folder, offer, names.count(offer.name) == 1))
            job.handle.log(f"Saved {artifacts[-1].file_name}")
        except (Unreadable, OSError, *BROWSER_ERRORS) as error:
            await job.tab.look()  # Raises if it was the browser that failed, which is reopened.
            # A signed address is as good as a key.
            cause = one_line(re.sub(r"https?://\S+", "…", str(error)), 200) or "it timed out"
            artifacts.append(Artifact(offer.name, unconfirmed=True, error=cause))
            job.handle.log(f"Could not save {offer.name}: {cause}")
    if artifacts and all(os.strerror(errno.ENOSPC) in (it.error or "") for it in artifacts):
        raise Interrupted("The disk is full")
    return artifacts


def free_name(name: str, taken: set[str]) -> str:
    """A plain, visible file name that is not among the case-folded `taken`."""
    plain = re.sub(r"[^\w.+@() -]", "_", re.split(r"[/\\]", name)[-1]).strip(". -") or "file"
    stem, dot, ending = plain.partition(".")
    stem, ending = stem.encode()[:120].decode(errors="ignore"), ending[-25:]
    candidates = (f"{stem}{f'-{n}' * (n > 1)}{dot}{ending}" for n in range(1, len(taken) + 2))
    return next(it for it in candidates if it.casefold() not in taken)


def _check_length(length: int) -> None:
    if length > LARGEST_FILE:
        raise Unreadable(f"it is larger than {size(LARGEST_FILE)}", 410)


async def _save(
    job: SiteJob, folder: ArtifactFolder, offer: FileOffer, may_click: bool
) -> Artifact:
    site, thread = job.site, job.handle.delivery.conversation_id or ""

    async def fetch() -> Artifact:
        source = await site.locate(thread, offer)
        return await folder.put(source.name, _stream(job, source))

    try:
        try:
            return await fetch()
        except Unreadable as error:
            if error.status not in (0, 429) and error.status < 500:
                raise
            await asyncio.sleep(min(error.retry_after or 1, 30))
            return await fetch()
    except Unreadable as error:
        # The site has already said that an expired file is gone.
        if error.status == 410 or not (may_click and (path := await _click(job, offer))):
            raise
    return await folder.put(offer.name, _read(path))


def _stream(job: SiteJob, source: FileSource) -> AsyncIterator[bytes]:
    tab = job.tab
    if source.content is not None:
        return _whole(source.content)
    url = urljoin(f"{tab.origin}/", source.url)
    # Only a site on this machine may send the browser to this machine.
    is_safe = is_loopback(tab.origin) if is_loopback(url) else url.startswith("https://")
    if not is_safe or "\\" in url:
        raise Unreadable("its address is not a safe one", 410)
    if url.startswith(f"{tab.origin}/"):
        return _from_site(tab, url, source)
    if source.is_signed:
        return _from_file_host(tab, url, with_cookies=False)
    if any(f".{host(url)}".endswith(f".{it}") for it in job.site.file_hosts):
        return _from_file_host(tab, url, with_cookies=True)
    raise Unreadable(f"it is on {host(url)}, which is not one of the site's file hosts", 410)


async def _from_site(tab: Tab, url: str, source: FileSource) -> AsyncIterator[bytes]:
    access = {"credentials": "omit"} if source.is_signed else {"headers": source.headers}
    options = {"origin": tab.origin, "url": url, "access": access}
    reply = await tab.page.evaluate_handle(_OPEN, options)
    status, length = await reply.evaluate("reply => [reply.status, reply.blob.size]")
    if status != 200:
        raise Unreadable(f"HTTP {status}", status)
    _check_length(length)
    for start in range(0, length, 4 * MIB):
        yield base64.b64decode(await reply.evaluate(_SLICE, [start, start + 4 * MIB]))


async def _from_file_host(tab: Tab, url: str, *, with_cookies: bool) -> AsyncIterator[bytes]:
    """Through the browser's network, but outside the page, which may not read other hosts."""
    session = await tab.page.context.new_cdp_session(tab.page)
    frame = (await session.send("Page.getFrameTree"))["frameTree"]["frame"]["id"]
    options = {"disableCache": True, "includeCredentials": with_cookies}
    request = {"frameId": frame, "url": url, "options": options}
    resource = (await session.send("Network.loadNetworkResource", request))["resource"]
    if not resource["success"]:
        status = int(resource.get("httpStatusCode", 0))
        raise Unreadable(f"HTTP {status}" if status else resource["netErrorName"], status)
    part = {"eof": False}
    while not part["eof"]:
        part = await session.send("IO.read", {"handle": resource["stream"], "size": 4 * MIB})
        data = str(part["data"])
        yield base64.b64decode(data) if part.get("base64Encoded") else data.encode()


async def _click(job: SiteJob, offer: FileOffer) -> Path | None:
    """The file as the page's own button downloads it."""
    page = job.tab.page
    started: asyncio.Future[Download] = asyncio.get_running_loop().create_future()
    page.once("download", started.set_result)
    try:
        for name in filter(None, (offer.name, offer.label)):
            if await page_turn.click_file(job, name):
                await asyncio.wait([started], timeout=tabs.CONTROL_SECONDS)
                break
    finally:
        if not started.done():
            page.remove_listener("download", started.set_result)
    return await started.result().path() if started.done() else None


async def _read(path: Path) -> AsyncIterator[bytes]:
    async with aiofiles.open(path, "rb") as file:
        while chunk := await file.read(4 * MIB):
            yield chunk


async def _whole(content: bytes) -> AsyncIterator[bytes]:
    yield content
