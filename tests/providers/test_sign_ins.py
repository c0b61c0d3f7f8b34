"""Which cookies make a sign-in, and how it is saved."""

import json
import time

import msgspec

from oracle_tui.config import Config
from oracle_tui.providers import sign_ins, site_data
from oracle_tui.providers.contract import Account
from oracle_tui.providers.cookies import sign_in_cookies
from oracle_tui.providers.settings import FullConfig

LOCAL = msgspec.convert({"browser": {"chatUrl": "http://127.0.0.1:8000/"}}, FullConfig)
NAMES = site_data.built_in("chatgpt").cookies
SESSION = {"name": "__Secure-next-auth.session-token", "value": "t", "domain": ".chatgpt.com"}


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
