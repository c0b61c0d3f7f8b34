"""A scripted model server for testing against real pi. Loopback only, stdlib only.

It streams three wire formats, chosen by the request path:
OpenAI chat completions, OpenAI responses and Anthropic messages.

A script is a list of rules. The first rule that fits answers; with no fit the reply is "ok".

    when        substring of the JSON of the request's last message (omit: always fits)
    model       model id the request must name (omit: any)
    times       how often the rule may be used (omit: without limit)
    text        reply text, streamed word by word
    tools       tool calls, as [{"name": "bash", "args": {"command": "ls"}}]
    status      answer with this HTTP error instead; `text` is the error message
    thinking    reasoning text, streamed before the reply (chat completions only)
    gate        a threading.Event to wait for before the first byte
    end_gate    the same, before the stream closes
    delay       seconds to wait before the first byte
    word_delay  seconds to wait after each streamed event
    cut         true: drop the connection before the stream's closing events
    usage       {"input": 100, "output": 10, "cached": 0}

Every request is kept in `.requests` as {"n", "time", "path", "headers", "raw", "body"}.
`raw` is the body exactly as it was sent.
"""

from __future__ import annotations

import json
import re
import threading
import time
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

Json = dict[str, Any]
UNRECORDED_HEADERS = {"authorization", "x-api-key", "cookie"}
DEFAULT_USAGE = {"input": 100, "output": 10, "cached": 0}


def _words(rule: Json) -> list[str]:
    return re.findall(r"\s*\S+\s*", rule.get("text", ""))


def _calls(rule: Json, n: int) -> Iterator[tuple[str, str, str]]:
    """Yield (id, name, arguments as JSON text) for each scripted tool call."""
    for i, call in enumerate(rule.get("tools", [])):
        yield f"call_{n}_{i}", call["name"], json.dumps(call.get("args", {}))


def chat_events(rule: Json, n: int, model: str, usage: Json) -> Iterator[Json]:
    def chunk(delta: Json, finish: str | None = None) -> Json:
        choice = {"index": 0, "delta": delta, "finish_reason": finish}
        return {"id": f"chat_{n}", "model": model, "choices": [choice]}

    yield chunk({"role": "assistant"})
    if "thinking" in rule:
        yield chunk({"reasoning_content": rule["thinking"]})
    for word in _words(rule):
        yield chunk({"content": word})
    for i, (call_id, name, args) in enumerate(_calls(rule, n)):
        function = {"name": name, "arguments": args}
        call = {"index": i, "id": call_id, "type": "function", "function": function}
        yield chunk({"tool_calls": [call]})
    if rule.get("cut"):
        return
    last = chunk({}, "tool_calls" if rule.get("tools") else "stop")
    last["usage"] = {
        "prompt_tokens": usage["input"] + usage["cached"],
        "completion_tokens": usage["output"],
        "prompt_tokens_details": {"cached_tokens": usage["cached"]},
    }
    yield last


def responses_events(rule: Json, n: int, model: str, usage: Json) -> Iterator[Json]:
    def event(kind: str, **fields: Any) -> Json:
        return {"type": f"response.{kind}", **fields}

    yield event("created", response={"id": f"resp_{n}", "model": model})
    output: list[Json] = []
    if rule.get("text"):
        item: Json = {"type": "message", "id": f"msg_{n}", "role": "assistant", "content": []}
        yield event("output_item.added", output_index=0, item=item)
        for word in _words(rule):
            yield event("output_text.delta", output_index=0, content_index=0, delta=word)
        output.append({**item, "content": [{"type": "output_text", "text": rule["text"]}]})
        yield event("output_item.done", output_index=0, item=output[0])
    for call_id, name, args in _calls(rule, n):
        item = {"type": "function_call", "id": f"fc_{call_id}", "call_id": call_id, "name": name}
        index = len(output)
        yield event("output_item.added", output_index=index, item={**item, "arguments": ""})
        output.append({**item, "arguments": args})
        yield event("output_item.done", output_index=index, item=output[index])
    if rule.get("cut"):
        return
    counts = {
        "input_tokens": usage["input"] + usage["cached"],
        "output_tokens": usage["output"],
        "total_tokens": usage["input"] + usage["cached"] + usage["output"],
        "input_tokens_details": {"cached_tokens": usage["cached"]},
    }
    final = {"id": f"resp_{n}", "status": "completed", "output": output, "usage": counts}
    yield event("completed", response=final)


def anthropic_events(rule: Json, n: int, model: str, usage: Json) -> Iterator[Json]:
    counts = {"input_tokens": usage["input"], "cache_read_input_tokens": usage["cached"]}
    message = {"id": f"msg_{n}", "role": "assistant", "model": model, "content": []}
    yield {"type": "message_start", "message": {**message, "usage": counts}}
    blocks: list[tuple[Json, list[Json]]] = []
    if rule.get("text"):
        deltas = [{"type": "text_delta", "text": word} for word in _words(rule)]
        blocks.append(({"type": "text", "text": ""}, deltas))
    for call_id, name, args in _calls(rule, n):
        start = {"type": "tool_use", "id": call_id, "name": name, "input": {}}
        blocks.append((start, [{"type": "input_json_delta", "partial_json": args}]))
    for index, (start, deltas) in enumerate(blocks):
        yield {"type": "content_block_start", "index": index, "content_block": start}
        for delta in deltas:
            yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    if rule.get("cut"):
        return
    stop = {"stop_reason": "tool_use" if rule.get("tools") else "end_turn"}
    yield {"type": "message_delta", "delta": stop, "usage": {"output_tokens": usage["output"]}}
    yield {"type": "message_stop"}


FORMATS = {
    "/v1/chat/completions": chat_events,
    "/v1/responses": responses_events,
    "/v1/messages": anthropic_events,
}


class _Handler(BaseHTTPRequestHandler):
    server: ScriptedModel
    disable_nagle_algorithm = True

    def log_message(self, format: str, *args: Any) -> None:
        """Stay quiet: the request log is the record."""

    def do_POST(self) -> None:
        raw = self.rfile.read(int(self.headers.get("content-length", 0))).decode()
        arrived = time.time()
        path = self.path.partition("?")[0]
        try:
            body = json.loads(raw)
        except ValueError:
            return self._send_error(400, "the body is not JSON")
        if path not in FORMATS:
            return self._send_error(404, f"no such path: {path}")

        headers = {k.lower(): v for k, v in self.headers.items()}
        headers = {k: v for k, v in headers.items() if k not in UNRECORDED_HEADERS}
        request = {"time": arrived, "path": path, "headers": headers, "raw": raw, "body": body}
        n = self.server.record(request)
        rule = self.server.pick(body)
        if "gate" in rule:
            rule["gate"].wait()
        time.sleep(rule.get("delay", 0))
        try:
            if "status" in rule:
                return self._send_error(rule["status"], rule.get("text", "scripted failure"))
            usage = {**DEFAULT_USAGE, **rule.get("usage", {})}
            self._send_stream(FORMATS[path](rule, n, body.get("model", ""), usage), rule)
        except ConnectionError:
            self.server.hung_up.append(n)

    def _send_stream(self, events: Iterator[Json], rule: Json) -> None:
        self.send_response(200)
        self.send_header("content-type", "text/event-stream")
        self.end_headers()
        named = False
        for event in events:
            named = "type" in event
            label = f"event: {event['type']}\n" if named else ""
            self.wfile.write(f"{label}data: {json.dumps(event)}\n\n".encode())
            time.sleep(rule.get("word_delay", 0))
        if "end_gate" in rule:
            rule["end_gate"].wait()
        if not named and not rule.get("cut"):
            self.wfile.write(b"data: [DONE]\n\n")

    def _send_error(self, status: int, message: str) -> None:
        data = json.dumps({"error": {"type": "scripted_error", "message": message}}).encode()
        self.send_response(status)
        self.send_header("content-type", "application/json")
        self.send_header("content-length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)


class ScriptedModel(ThreadingHTTPServer):
    """Use as a context manager to serve from a background thread."""

    def __init__(self, rules: list[Json] | None = None):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_address[1]}"
        self.requests: list[Json] = []
        self.hung_up: list[int] = []  # numbers of the requests the client abandoned
        self._lock = threading.Lock()
        self.script(rules or [])

    def __enter__(self) -> ScriptedModel:
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *exc: object) -> None:
        self.shutdown()
        self.server_close()

    def script(self, rules: list[Json]) -> None:
        """Replace all rules."""
        with self._lock:
            self._rules = [dict(rule) for rule in rules]

    def record(self, request: Json) -> int:
        with self._lock:
            request = {"n": len(self.requests), **request}
            self.requests.append(request)
            return request["n"]

    def pick(self, body: Json) -> Json:
        last = json.dumps(
            (body.get("messages") or body.get("input") or [""])[-1], ensure_ascii=False
        )
        with self._lock:
            for rule in self._rules:
                same_model = rule.get("model") in (None, body.get("model"))
                if same_model and rule.get("when", "") in last and rule.get("times") != 0:
                    if "times" in rule:
                        rule["times"] -= 1
                    return rule
        return {"text": "ok"}

    def models_json(self) -> Json:
        """pi's models.json: providers chat, resp and anth, each with models main and big."""

        def provider(api: str, base_url: str, **compat: Any) -> Json:
            traits = {
                "reasoning": True,
                "input": ["text", "image"],
                "contextWindow": 1_000_000,
                "maxTokens": 32_000,
                "cost": {"input": 3, "output": 15, "cacheRead": 0.3, "cacheWrite": 3.75},
            }
            models = [{"id": name, **traits} for name in ("main", "big")]
            return {
                "api": api,
                "baseUrl": base_url,
                "apiKey": "unused",
                "compat": compat,
                "models": models,
            }

        v1 = f"{self.url}/v1"
        return {
            "providers": {
                "chat": provider("openai-completions", v1, promptCacheKeyMode="enabled"),
                "resp": provider("openai-responses", v1),
                "anth": provider("anthropic-messages", self.url),
            }
        }

    def write_agent_dir(self, path: Path) -> None:
        """Make `path` usable as PI_CODING_AGENT_DIR, with chat/main as the default model."""
        settings = {
            "defaultProvider": "chat",
            "defaultModel": "main",
            "cacheWarming": "off",
            "enableAnalytics": False,
            "retry": {"baseDelayMs": 50},
        }
        path.mkdir(parents=True, exist_ok=True)
        (path / "models.json").write_text(json.dumps(self.models_json(), indent=2))
        (path / "settings.json").write_text(json.dumps(settings, indent=2))
