"""A signed-in client that speaks to a stand-in site without a browser."""

from contextlib import contextmanager

import httpx

from oracle_tui.standin.questions import new_id


@contextmanager
def signed_in_client(port, account, **options):
    headers = {
        "Cookie": cookie_header(account.cookies()),
        "Authorization": f"Bearer {account.bearer}",
    }
    url = f"http://127.0.0.1:{port}"
    with httpx.Client(
        base_url=url, headers=headers, verify=False, trust_env=False, timeout=60, **options
    ) as http:
        yield http


def cookie_header(cookies):
    return "; ".join(f"{cookie['name']}={cookie['value']}" for cookie in cookies)


def upload(http, name, content):
    announced = http.post("/backend-api/files", json={"file_name": name}).json()
    http.put(announced["upload_url"], content=content).raise_for_status()
    return announced["file_id"]


def ask(http, text="Why?", files=(), **fields):
    """Ask ChatGPT's Pro model, whose stream hands off at once."""
    attachments = [{"id": file_id} for file_id in files]
    message = {
        "id": new_id(),
        "content": {"parts": [text]},
        "metadata": {"attachments": attachments},
    }
    body = {"messages": [message], "model": "gpt-6-pro", "thinking_effort": "standard", **fields}
    return http.post("/backend-api/f/conversation", json=body)
