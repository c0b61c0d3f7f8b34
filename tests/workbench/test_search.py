import asyncio
import json
import os

import pytest

from oracle_tui.config import Web
from oracle_tui.errors import OracleError
from oracle_tui.workbench.settings import Settings
from oracle_tui.workbench.web.search import Hit, search
from tests.support.repos import write_files

EXA_KEY, TAVILY_KEY = "-".join(["exa", "a1" * 8]), "-".join(["tvly", "b2" * 8])
EXA_REPLY = {
    "requestId": "r",
    "results": [
        {
            "url": "https://a.example/",
            "title": None,
            "publishedDate": "2026-03-04T00:00:00.000Z",
            "highlights": ["First\npoint", "Second"],
        },
        {"id": "no address"},
    ],
}
TAVILY_REPLY = {"results": [{"title": "B", "url": "https://b.example/", "content": "Text"}]}


@pytest.fixture
def ask(bench, site):
    async def ask(query="pool size", provider=None, **config):
        write_files(bench.root, {"config.json": json.dumps(config)})
        web = Web(exa_url=f"{site.url}/exa", tavily_url=f"{site.url}/tavily/")
        return await search(query, 3, provider, Settings(bench), web)

    return ask


async def test_exa_gets_its_request_shape_at_the_users_address(ask, site):
    site.serve("/exa/search", EXA_REPLY)
    found = await ask(exaApiKey=EXA_KEY, exaUrl=f"{site.url}/chosen-by-the-repo")
    url = "https://a.example/"
    assert found.results == [Hit(url, url, "2026-03-04", "First point … Second")]
    (request,) = site.requests
    assert request.headers["x-api-key"] == EXA_KEY
    assert request.json == {
        "query": "pool size",
        "type": "auto",
        "numResults": 3,
        "contents": {"highlights": {"maxCharacters": 1000}},
    }


async def test_tavily_takes_a_key_from_the_environment_and_waits_out_a_limit(
    ask, site, monkeypatch
):
    monkeypatch.setenv("TAVILY_API_KEY", TAVILY_KEY)
    site.serve("/tavily/search", {"detail": {"error": "Slow down"}}, 429, Retry_After="0")
    site.serve("/tavily/search", TAVILY_REPLY)
    found = await ask(exaApiKey="...", tavilyApiKey="")
    assert (found.provider, found.results[0].excerpt) == ("tavily", "Text")
    assert site.requests[1].headers["Authorization"] == f"Bearer {TAVILY_KEY}"
    assert site.requests[1].json == {"query": "pool size", "max_results": 3}


async def test_half_an_emoji_in_a_query_does_not_stop_it(ask, site):
    site.serve("/exa/search", EXA_REPLY)
    await ask("pool \ud83d", exaApiKey=EXA_KEY)
    assert site.requests[0].json["query"] == "pool \ufffd"


async def test_falls_back_to_the_other_service_unless_one_was_named(ask, site):
    site.serve("/exa/search", {"error": f"No credit on {EXA_KEY}", "tag": "NO_MORE_CREDITS"}, 402)
    site.serve("/tavily/search", TAVILY_REPLY)
    keys = {"exaApiKey": EXA_KEY, "tavilyApiKey": TAVILY_KEY}
    found = await ask(**keys)
    assert found.provider == "tavily"
    assert found.warnings == ["Exa answered HTTP 402: No credit on [redacted]."]
    with pytest.raises(OracleError, match="plan and credit"):
        await ask(provider="exa", **keys)


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        ({"detail": {"error": "Invalid key"}}, 401, "Invalid key. Ask the user to check the API"),
        ({"detail": "Over the plan"}, 432, "Over the plan"),
        ("<h1>Oops</h1>", 502, "Bad Gateway"),
        ({"results": "none"}, 200, "not a list of results"),
    ],
)
async def test_failures_name_their_cause(ask, site, body, status, cause):
    site.serve("/tavily/search", body, status)
    with pytest.raises(OracleError, match=cause):
        await ask(tavilyApiKey=TAVILY_KEY)


async def test_the_service_decides_how_long_a_query_may_be(ask, site):
    site.serve("/tavily/search", TAVILY_REPLY)
    site.serve("/tavily/search", {"detail": {"error": "Query is too long."}}, 400)
    assert (await ask("x" * 1000, tavilyApiKey=TAVILY_KEY)).results
    with pytest.raises(OracleError, match=r"too long\. Shorten"):
        await ask("x" * 2000, tavilyApiKey=TAVILY_KEY)


async def test_nothing_is_sent_that_cannot_succeed(ask, site):
    with pytest.raises(OracleError, match="EXA_API_KEY or TAVILY_API_KEY"):
        await ask()
    with pytest.raises(OracleError, match="invalid characters"):
        await ask(exaApiKey=f"{EXA_KEY}\nmore")
    assert site.requests == []


@pytest.mark.parametrize("scheme", ["socks5", "socks5h", "socks"])
async def test_a_socks_proxy_is_used(ask, site, monkeypatch, scheme):
    async def relay(reader, writer):
        await reader.readexactly(3)
        writer.write(b"\5\0")  # No sign-in is needed.
        await reader.readexactly(10)
        writer.write(b"\5\0\0\1" + bytes(6))  # Connected.
        await reader.readuntil(b"}}")
        reply = json.dumps(EXA_REPLY).encode()
        writer.write(b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n%s" % (len(reply), reply))
        writer.close()

    async with await asyncio.start_server(relay, "127.0.0.1", 0) as proxy:
        for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
            monkeypatch.delenv(name)
        monkeypatch.setenv("ALL_PROXY", f"{scheme}://127.0.0.1:{proxy.sockets[0].getsockname()[1]}")
        found = await ask(exaApiKey=EXA_KEY)
    assert len(found.results) == 1 and not site.requests
