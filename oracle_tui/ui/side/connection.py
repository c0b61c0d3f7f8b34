"""The pi that a window's side questions go to: the attached one, else one on a saved session."""

import asyncio
from pathlib import Path
from weakref import WeakKeyDictionary

from oracle_tui.side.client import SideClient
from oracle_tui.side.saved import newest_session, on_saved_session
from oracle_tui.ui.window import Window

_saved: "WeakKeyDictionary[Window, _SavedSession]" = WeakKeyDictionary()


async def connect(app: Window) -> SideClient:
    if app.pi.peer or app.pi.candidates:
        return SideClient(app.pi.require_peer())
    path = app.pi.session_file
    if not (path and path.exists()):
        path = await asyncio.to_thread(newest_session, app.project)
    if app not in _saved or not _saved[app].serves(path):
        _saved[app] = _SavedSession(app, path)
    return await asyncio.shield(_saved[app].client)


class _SavedSession:
    """A headless pi. It outlasts the overlay, since it holds the earlier threads."""

    def __init__(self, app: Window, path: Path) -> None:
        self.client: asyncio.Future[SideClient] = asyncio.Future()
        self._version = (path, path.stat().st_mtime_ns)
        self._worker = app.run_worker(self._hold(app.project, path), group="saved", exclusive=True)

    def serves(self, path: Path) -> bool:
        return not self._worker.is_finished and self._version == (path, path.stat().st_mtime_ns)

    async def _hold(self, project: Path, path: Path) -> None:
        try:
            async with on_saved_session(project, path) as client:
                self.client.set_result(client)
                await client.peer.wait_closed()
        except Exception as error:  # noqa: BLE001 (it goes to whoever is waiting)
            if not self.client.done():
                self.client.set_exception(error)
        finally:
            self.client.cancel()
