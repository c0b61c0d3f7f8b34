"""The conversation that a link or an id names."""

import msgspec
import pytest

from oracle_tui.config import Config
from oracle_tui.errors import OracleError
from oracle_tui.providers.links import parse_conversation
from oracle_tui.providers.settings import FullConfig

ID = "0a1b2c3d-0000-4000-8000-000000000000"
LOCAL = msgspec.convert({"browser": {"chatUrl": "http://127.0.0.1:8000/"}}, FullConfig)


@pytest.mark.parametrize(
    ("text", "provider", "url"),
    [
        (f" {ID}\n", "chatgpt", f"https://chatgpt.com/c/{ID}"),
        (f"https://Chat.OpenAI.com/c/{ID}/?model=x#y", "chatgpt", f"https://chatgpt.com/c/{ID}"),
        (f"chatgpt.com/g/g-p-1/c/{ID}", "chatgpt", f"https://chatgpt.com/g/g-p-1/c/{ID}"),
        (f"https://grok.com/c/{ID}?rid=1", "grok", f"https://grok.com/c/{ID}"),
    ],
)
def test_a_link_names_its_conversation(text, provider, url):
    assert parse_conversation(text, Config(), "chatgpt") == (provider, ID, url)


@pytest.mark.parametrize(
    "text",
    [
        *("", "short", "https://[", "https://chatgpt.com/c/WEB:12345678"),
        *(f"https://chatgpt.com/c/local-chatgpt%3A{ID}", f"https://chatgpt.com/share/{ID}"),
        *(f"https://chatgpt.com.example.org/c/{ID}", f"http://127.0.0.1:8000/c/{ID}"),
    ],
)
def test_other_links_are_refused(text):
    with pytest.raises(OracleError) as refusal:
        parse_conversation(text, Config(), "chatgpt")
    assert refusal.value.code == "invalid_chatgpt_conversation_id"


def test_a_link_never_leads_away_from_the_configured_site():
    found = parse_conversation(f"https://chatgpt.com/c/{ID}", LOCAL, "chatgpt")
    assert found.url == f"http://127.0.0.1:8000/c/{ID}"
