"""Web search through Exa or Tavily."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

import httpx
import msgspec

from oracle_tui.config import Web
from oracle_tui.errors import OracleError
from oracle_tui.text import one_line, without_surrogates
from oracle_tui.workbench.folder import CONFIG, display_path
from oracle_tui.workbench.settings import KEY_VARIABLES, Settings
from oracle_tui.workbench.text import require_text
from oracle_tui.workbench.web.addresses import web_url
from oracle_tui.workbench.web.client import new_client, proxy_for

TIME_LIMIT = 45
LONGEST_RETRY_WAIT = 5
EXCERPT_LENGTH = 1000
NEXT_STEPS = {
    400: "Shorten or reword the query.",
    401: "Ask the user to check the API key.",
    **dict.fromkeys((402, 403, 432, 433), "Ask the user to check that account's plan and credit."),
    429: "Wait a little, then search again.",
}


@dataclass(frozen=True)
class SearchService:
    name: str
    key_name: str
    base_url: Callable[[Web], str]
    headers: Callable[[str], dict[str, str]]
    body: Callable[[str, int], dict[str, Any]]


SERVICES = {
    "exa": SearchService(
        name="Exa",
        key_name="exaApiKey",
        base_url=lambda web: web.exa_url,
        headers=lambda key: {"x-api-key": key},
        body=lambda query, limit: {
            "query": query,
            "type": "auto",
            "numResults": limit,
            "contents": {"highlights": {"maxCharacters": EXCERPT_LENGTH}},
        },
    ),
    "tavily": SearchService(
        name="Tavily",
        key_name="tavilyApiKey",
        base_url=lambda web: web.tavily_url,
        headers=lambda key: {"Authorization": f"Bearer {key}"},
        body=lambda query, limit: {"query": query, "max_results": limit},
    ),
}


class _Result(msgspec.Struct):
    """Either service's result; both may leave out any field."""

    url: str | None = None
    title: str | None = None
    published: str | None = msgspec.field(default=None, name="publishedDate")
    highlights: list[str] | None = None
    text: str | None = None
    content: str | None = None


class _Reply(msgspec.Struct):
    results: list[_Result]


class Hit(msgspec.Struct):
    title: str
    url: str
    published: str
    excerpt: str


class SearchResults(msgspec.Struct):
    provider: str
    results: list[Hit]
    warnings: list[str]


async def search(
    query: str, limit: int, provider: Literal["exa", "tavily"] | None, settings: Settings, web: Web
) -> SearchResults:
    """Ask the named service; with none named, each one that has a key, until one answers."""
    require_text(query=query)
    query = without_surrogates(query.strip())
    wanted = {name: service for name, service in SERVICES.items() if provider in (name, None)}
    failures: list[OracleError] = []
    for name, service in wanted.items():
        if key := settings.key(service.key_name):
            try:
                hits = await _ask(service, key, query, limit, web)
            except OracleError as error:
                failures.append(error)
            else:
                return SearchResults(name, hits, [failure.message for failure in failures])
    if failures:
        message = " ".join(failure.message for failure in failures)
        raise OracleError(failures[0].code, message, failures[0].next_step)
    names = [service.key_name for service in wanted.values()]
    raise OracleError(
        "search_key_missing",
        f"There is no API key for {' or '.join(service.name for service in wanted.values())}.",
        f"The user can set {' or '.join(names)} in {display_path(CONFIG)}, "
        f"or {' or '.join(KEY_VARIABLES[name] for name in names)} in the environment.",
    )


async def _ask(service: SearchService, key: str, query: str, limit: int, web: Web) -> list[Hit]:
    def failed(what: str, status: int = 0) -> OracleError:
        message = f"{service.name} {one_line(what.replace(key, '[redacted]'), 400).rstrip('.')}."
        return OracleError("search_failed", message, NEXT_STEPS.get(status, "Try again later."))

    if not (key.isascii() and key.isprintable()):
        raise failed("was not asked: its API key holds invalid characters", 401)
    url = web_url(f"{service.base_url(web).rstrip('/')}/search")
    try:
        response = await _post(url, service.headers(key), service.body(query, limit))
    except TimeoutError:
        raise failed(f"did not answer within {TIME_LIMIT} s") from None
    except httpx.HTTPError as error:
        raise failed(f"could not be reached: {str(error) or type(error).__name__}") from None
    if not response.is_success:
        status = response.status_code
        raise failed(f"answered HTTP {status}: {_reason(response)}", status)
    try:
        reply = msgspec.json.decode(response.text, type=_Reply)
    except msgspec.DecodeError as error:
        raise failed(f"gave a reply that is not a list of results: {error}") from None
    return [_hit(result, key) for result in reply.results if result.url][:limit]


async def _post(url: httpx.URL, headers: dict[str, str], body: dict[str, Any]) -> httpx.Response:
    """A brief rate limit is waited out, once."""
    async with asyncio.timeout(TIME_LIMIT), new_client(proxy_for(url)) as client:
        response = await client.post(url, headers=headers, json=body)
        wait = response.headers.get("Retry-After", "1")
        is_rate_limited = response.status_code == httpx.codes.TOO_MANY_REQUESTS
        if is_rate_limited and wait.isdecimal() and int(wait) <= LONGEST_RETRY_WAIT:
            await asyncio.sleep(int(wait))
            response = await client.post(url, headers=headers, json=body)
        return response


def _reason(response: httpx.Response) -> str:
    """Exa says `{error}`; Tavily `{detail: {error}}`, `{detail}` or `{error: {message}}`."""
    try:
        reason = response.json()
    except ValueError:
        return response.reason_phrase
    while isinstance(reason, dict):
        reason = reason.get("detail") or reason.get("error") or reason.get("message")
    return str(reason or response.reason_phrase)


def _hit(result: _Result, key: str) -> Hit:
    def clean(text: str | None, width: int) -> str:
        return one_line((text or "").replace(key, "[redacted]"), width)

    excerpt = " … ".join(result.highlights or []) or result.content or result.text
    return Hit(
        title=clean(result.title or result.url, 200),
        url=clean(result.url, 1000),
        published=clean(result.published, 40)[:10],
        excerpt=clean(excerpt, EXCERPT_LENGTH),
    )
