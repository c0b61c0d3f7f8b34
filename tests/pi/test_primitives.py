import asyncio
import threading

import pytest

from oracle_tui.errors import OracleError
from oracle_tui.locations import state_dir
from oracle_tui.pi.helper import headless_pi
from oracle_tui.pi.hosts import live_hosts
from oracle_tui.pi.messages import text_of, user_message
from oracle_tui.pi.primitives import Pi
from tests.support.waiting import until


async def test_a_headless_pi_calls_models_and_runs_tools(model, repo):
    async with headless_pi(repo) as peer:
        pi = Pi(peer)
        assert live_hosts() == [] and not any((state_dir() / "sockets").iterdir())
        assert "anth/big" in [known.name for known in await pi.models()]
        assert "# Shop" in text_of(await pi.run_tool("read", {"path": "README.md"}))
        assert (await pi.run_tool("read", {"path": "missing.md"}))["isError"]

        model.script([{"status": 429, "times": 1}, {"text": "Fine."}])
        refused = await pi.complete("anth/big", "Be brief.", [user_message("Well?")])
        assert refused.retryable and "429" in refused.error
        reply = await pi.complete("anth/big", "Be\u2028brief.", [user_message("Well?")])
        assert model.requests[-1]["body"]["system"][0]["text"] == "Be\u2028brief."
        assert reply.text == "Fine." and reply.cost_usd > 0
        with pytest.raises(OracleError, match="no model chat/typo"):
            await pi.complete("chat/typo", "", [user_message("Well?")])

        model.script([{"text": "word " * 10_000, "word_delay": 0.01}])
        streaming = threading.Event()
        call = asyncio.create_task(
            pi.complete(None, "", [user_message("Go on.")], lambda *delta: streaming.set())
        )
        await until(streaming.is_set)
        call.cancel()
        await until(lambda: model.hung_up)
