"""Links, cookies, overrides, file names, reset times and the schedule of reading."""

import json
import time
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from oracle_tui.config import Browser, Config
from oracle_tui.errors import OracleError
from oracle_tui.providers import sign_ins, site_data
from oracle_tui.providers.contract import Account
from oracle_tui.providers.cookies import sign_in_cookies
from oracle_tui.providers.flow.artifact_folder import free_name
from oracle_tui.providers.flow.limits import usage_limit, wait_in
from oracle_tui.providers.flow.read_schedule import SLOWEST_SECONDS, ReadSchedule
from oracle_tui.providers.links import parse_conversation

ID = "0a1b2c3d-0000-4000-8000-000000000000"
LOCAL = Config(browser=Browser(chat_url="http://127.0.0.1:8000/"))
NAMES = site_data.built_in("chatgpt").cookies
SESSION = {"name": "__Secure-next-auth.session-token", "value": "t", "domain": ".chatgpt.com"}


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
    assert parse_conversation(text, Config()) == (provider, ID, url)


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
        parse_conversation(text, Config())
    assert refusal.value.code == "invalid_chatgpt_conversation_id"


def test_a_link_never_leads_away_from_the_configured_site():
    found = parse_conversation(f"https://chatgpt.com/c/{ID}", LOCAL)
    assert found.url == f"http://127.0.0.1:8000/c/{ID}"


def test_only_the_sites_own_live_sign_in_is_taken():
    cookies = [
        SESSION | {"secure": 0, "sameSite": "none", "expires": 1e15},
        SESSION | {"domain": ".notchatgpt.com", "value": "stranger"},
        SESSION | {"name": "cf_clearance"},
        SESSION | {"name": "_account", "expires": time.time() - 1},
    ]
    [kept] = sign_in_cookies(cookies, "https://chatgpt.com/", NAMES)

    assert (kept["value"], kept["secure"], kept["sameSite"]) == ("t", True, "None")
    assert sign_in_cookies(cookies, "http://127.0.0.1:8000/", NAMES) == []
    assert sign_in_cookies([SESSION | {"name": "_account"}], "https://chatgpt.com/", NAMES) == []


def test_a_sign_in_is_private_and_belongs_to_one_host(home):
    sign_ins.save("chatgpt", Config(), sign_ins.SignIn(account=Account("a"), cookies=[SESSION]))
    [path] = (home / "state" / "sign-ins").iterdir()

    assert path.stat().st_mode & 0o777 == 0o600
    assert sign_ins.is_signed_in("chatgpt", Config())
    assert not sign_ins.is_signed_in("chatgpt", LOCAL)
    path.write_text("{")
    assert not sign_ins.is_signed_in("chatgpt", Config())


def test_the_first_format_of_a_sign_in_still_opens(home):
    stored = {"formatVersion": 1, "account": {"name": "a"}, "works": True, "cookies": [SESSION]}
    path = home / "state" / "sign-ins" / "chatgpt@chatgpt.com.json"
    path.parent.mkdir(parents=True)
    path.write_text(json.dumps(stored))

    assert sign_ins.load("chatgpt", Config()).cookies == [SESSION]


def test_overrides_come_first_and_mistakes_are_named():
    path = site_data.overrides_path()
    path.parent.mkdir(parents=True)
    path.write_text('{"chatgpt": {"fileInput": "input.new"}}\r\n', encoding="utf-8-sig")
    ours = site_data.built_in("chatgpt").controls["file_input"]
    assert site_data.load("chatgpt").controls["file_input"] == ["input.new", *ours]

    for text, cause in [('{"chatgpt": {"sned": "b"}}', "sned"), ('{"bing": {}}', "bing")]:
        path.write_text(text)
        with pytest.raises(OracleError, match=cause):
            site_data.load("chatgpt")


@given(st.lists(st.text() | st.sampled_from(["a.zip", "A.zip", "a-2.zip", "../.x", "é" * 300])))
def test_any_names_become_distinct_plain_files(names):
    taken = set()
    for name in names:
        free = free_name(name, taken)
        assert "/" not in free and not free.startswith((".", "-")) and free.isprintable()
        assert len(free.encode()) <= 255 and free.casefold() not in taken
        taken.add(free.casefold())


@pytest.mark.parametrize(
    ("hint", "minutes"),
    [
        ("Resets in 2 hours 5 minutes", 125),
        ("Try again after 3:45 PM.", 225),
        ("Wieder verfügbar um 09:00", 21 * 60),
        ('{"detail": {"clears_in": 600}}', 10),
        ("until 2030-01-01T13:00:00Z", 60),
        ("GPT-5.6 Sol is unavailable", 30),
    ],
)
def test_a_reset_time_is_read_from_the_sites_words(hint, minutes):
    noon = datetime(2030, 1, 1, 12, tzinfo=UTC)
    assert wait_in(hint, noon) // timedelta(minutes=1) == minutes


@given(st.text("0123456789:- TZ+apmhinsd", max_size=40))
def test_any_words_give_a_time_within_a_day(hint):
    wait = usage_limit("Spent", hint).wake_at - datetime.now(UTC)
    assert timedelta(0) < wait <= timedelta(days=1)


@given(st.lists(st.tuples(st.floats(0, 5), st.integers(0, 3), st.sampled_from([0, 0, 20]))))
def test_the_schedule_honours_retry_after_and_never_stops(events):
    schedule, now, forbidden_until = ReadSchedule(0), 0, 0
    for passed, state, retry_after in events:
        now += passed
        schedule.observe(state, now, first_gap=0.2, may_have_ended=state > 0)
        if now >= schedule.due:
            assert now >= forbidden_until
            schedule.has_read(now, retry_after)
            forbidden_until = now + retry_after
        assert schedule.due <= now + SLOWEST_SECONDS * 1.1


@pytest.mark.parametrize("flickers", [False, True])
def test_an_hours_wait_costs_about_a_read_a_minute(flickers):
    schedule, reads = ReadSchedule(0), 0
    for now in range(3600):
        schedule.observe(flickers and now % 2, now, first_gap=5, may_have_ended=True)
        if now >= schedule.due:
            schedule.has_read(now)
            reads += 1
    assert 55 < reads < 90
