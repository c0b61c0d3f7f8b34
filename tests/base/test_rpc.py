import asyncio
import stat

import pytest

from oracle_tui import locations, rpc
from oracle_tui.errors import OracleError


@pytest.fixture
async def link(home, monkeypatch):
    """A client, and the server's record of what happened. The state path is too long to bind."""
    monkeypatch.setenv("PI_ORACLE_STATE_DIR", str(home / ("deep" * 30)))
    happened, peers = asyncio.Queue(), []

    async def echo(request):
        request.update("halfway")
        return request.params

    async def refuse(request):
        raise OracleError("no", "Not so.", "Do this.", allowedValues=["a"])

    async def crash(request):
        raise TimeoutError

    async def hang(request):
        happened.put_nowait(request.peer)
        try:
            await asyncio.Event().wait()
        finally:
            happened.put_nowait("cancelled")

    path = locations.socket_path("test")
    handlers = {handler.__name__: handler for handler in (echo, refuse, crash, hang)}
    async with await rpc.listen(path, handlers, peers.append):
        assert stat.S_IMODE(path.stat().st_mode) == 0o600
        client = await rpc.connect(path)
        yield client, happened
        client.close()
    path.unlink(missing_ok=True)


async def test_any_text_makes_the_round_trip(link):
    params, updates = {"text": "a\n\u2028\ud83d" + "x" * 1_000_000}, []
    assert await link[0].call("echo", params, updates.append) == params
    assert updates == ["halfway"]


async def test_errors_arrive_in_words(link):
    with pytest.raises(OracleError, match=r"Not so\. Do this\.") as refusal:
        await link[0].call("refuse")
    assert refusal.value.details == {"allowedValues": ["a"]}
    with pytest.raises(OracleError, match="Unexpected TimeoutError"):
        await link[0].call("crash")


async def test_cancelling_a_call_cancels_its_handler(link):
    client, happened = link
    call = asyncio.create_task(client.call("hang"))
    await happened.get()
    call.cancel()
    assert await happened.get() == "cancelled"


async def test_a_call_fails_when_the_other_end_goes_away(link):
    client, happened = link
    call = asyncio.create_task(client.call("hang"))
    (await happened.get()).close()
    with pytest.raises(rpc.Disconnected):
        await call
