"""Cookie files, as browsers' extensions and people save them."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from oracle_tui.errors import OracleError
from oracle_tui.providers.importing.cookie_file import parse_cookies
from oracle_tui.providers.importing.sources import cookies_from_file
from tests.support.repos import write_files

SESSION = "__Secure-next-auth.session-token"
ROW = f"#HttpOnly_.chatgpt.com\tTRUE\t/\tTRUE\t4102444800\t{SESSION}\tabc\n"
NETSCAPE = f"# Netscape HTTP Cookie File\n{ROW}"
PLAYWRIGHT = {"name": SESSION, "value": "abc", "domain": ".chatgpt.com", "path": "/"}
PLAYWRIGHT |= {"secure": True, "httpOnly": True, "expires": 4102444800, "sameSite": None}
EXTENSION = PLAYWRIGHT | {"domain": "chatgpt.com", "hostOnly": False, "expires": None}


@pytest.mark.parametrize(
    "content",
    [
        NETSCAPE,
        "\ufeff" + ROW.replace("\n", "\r\n\r\n").replace("TRUE", "true"),
        NETSCAPE.replace("\t", "    "),
        json.dumps({"cookies": [PLAYWRIGHT], "origins": []}),
        "\ufeff" + json.dumps([EXTENSION | {"expirationDate": 4102444800000}]),
        json.dumps(PLAYWRIGHT | {"domain": None, "url": "https://chatgpt.com/", "hostOnly": False}),
    ],
    ids=["netscape", "windows", "spaces", "playwright", "extension", "url"],
)
def test_cookie_files_read_alike(tmp_path, content):
    write_files(tmp_path, {"cookies": content})
    assert cookies_from_file("chatgpt", tmp_path / "cookies") == [PLAYWRIGHT | {"sameSite": "Lax"}]


def test_another_sites_file_is_refused_by_name(tmp_path):
    write_files(tmp_path, {"cookies": NETSCAPE})
    with pytest.raises(OracleError, match=r"no unexpired sso cookie for grok\.com"):
        cookies_from_file("grok", tmp_path / "cookies")


@given(
    st.lists(st.sampled_from([*'\t\n #[]{}":,', "TRUE", "s3cret", '"name"']) | st.text(max_size=2))
)
def test_a_bad_cookie_file_is_refused_without_being_quoted(pieces):
    try:
        cookies = parse_cookies("".join(pieces))
    except ValueError as refusal:
        assert "s3cret" not in str(refusal)
    else:
        assert all(cookie.keys() == PLAYWRIGHT.keys() for cookie in cookies)


@pytest.mark.parametrize("expiry", ["NaN", "inf", "n/a"])
def test_an_expiry_that_is_no_time_makes_a_session_cookie(expiry):
    (cookie,) = parse_cookies(f".grok.com\tTRUE\t/\tTRUE\t{expiry}\tsso\tvalue")
    assert cookie["expires"] == -1
