import json
import sqlite3
import tempfile
import time
from contextlib import closing
from hashlib import pbkdf2_hmac, sha256

import pytest
from Cryptodome.Cipher import AES
from Cryptodome.Util.Padding import pad
from hypothesis import given
from hypothesis import strategies as st
from playwright.sync_api import sync_playwright

from oracle_tui.config import Config
from oracle_tui.config_files import load_config
from oracle_tui.errors import OracleError
from oracle_tui.jobs import signing_in
from oracle_tui.providers import sign_ins
from oracle_tui.providers.executable import require_browser
from oracle_tui.providers.importing.cookie_file import parse_cookies, read_cookie_file
from tests.support.cli import cli, cli_json, configure
from tests.support.repos import write_files
from tests.support.standin import chatgpt_site

SESSION = "__Secure-next-auth.session-token"


def imported(browser=None, profile=None):
    """What an import would hand to the worker."""
    cookies = signing_in._read("chatgpt", load_config(), browser, profile)
    return {cookie["name"]: cookie["value"] for cookie in cookies}


def made_up_store(path, rows, version=24, cipher=b"v10"):
    """A Chromium cookie store whose rows are only in the log of a writer that is still open."""
    path.parent.mkdir(parents=True)
    database = sqlite3.connect(path, isolation_level=None)
    database.executescript(
        f"""PRAGMA journal_mode=WAL; PRAGMA locking_mode=EXCLUSIVE;
        CREATE TABLE meta (key, value); INSERT INTO meta VALUES ('version', {version});
        CREATE TABLE cookies (host_key, name, encrypted_value, value DEFAULT '', path DEFAULT '/',
            is_secure DEFAULT 1, expires_utc DEFAULT 0, is_httponly DEFAULT 1)"""
    )
    key = pbkdf2_hmac("sha1", b"peanuts", b"saltysalt", 1, 16)
    for host, name, value in rows:
        plain = sha256(host.encode()).digest() * (version >= 24) + value.encode()
        sealed = cipher + AES.new(key, AES.MODE_CBC, b" " * 16).encrypt(pad(plain, 16))
        insert = "INSERT INTO cookies (host_key, name, encrypted_value) VALUES (?, ?, ?)"
        database.execute(insert, (host, name, sealed))
    return closing(database)


@pytest.mark.parametrize("version", [23, 24])
def test_a_fresh_login_is_read_without_a_trace(home, tmp_path, monkeypatch, version):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    rows = [
        (".chatgpt.com", SESSION, "abc"),
        ("chatgpt.com", "_account", ""),
        (".chatgpt.com", "cf_clearance", "theirs"),
        (".notchatgpt.com", "oai-did", "a stranger's"),
    ]
    store = home / ".config/chromium/Default/Cookies"
    with made_up_store(store, rows, version):
        before = {path: path.read_bytes() for path in store.parent.iterdir()}
        assert imported() == {SESSION: "abc", "_account": ""}
        assert {path: path.read_bytes() for path in store.parent.iterdir()} == before
    assert list(tmp_path.iterdir()) == []


def test_cookies_that_cannot_be_decrypted_lead_to_the_direct_sign_in(home):
    rows = [(".chatgpt.com", SESSION, "abc")]
    with made_up_store(home / ".config/google-chrome/Default/Cookies", rows, cipher=b"v20"):
        error = cli_json("auth", status=1)["error"]
    assert "only it can read them" in error["message"]
    assert "--login" in error["suggestedNextStep"]


def test_accounts_are_never_guessed_between(home):
    chrome = home / ".config/google-chrome"
    labels = {"profile": {"info_cache": {"Profile 1": {"name": "Work"}}}}
    write_files(chrome, {"Local State": json.dumps(labels)})
    with (
        made_up_store(chrome / "Default/Cookies", [(".chatgpt.com", SESSION, "home")]),
        made_up_store(chrome / "Profile 1/Network/Cookies", [(".chatgpt.com", SESSION, "work")]),
    ):
        with pytest.raises(OracleError, match=r"Chrome \(Default\), Chrome \(Work\)"):
            imported()
        assert imported("Google Chrome", "work") == {SESSION: "work"}
        configure(auth={"chromeProfile": "Default"})
        assert imported() == {SESSION: "home"}
        configure(auth={"chromeCookiePath": str(home / "gone")})
        with pytest.raises(OracleError, match="No such file"):
            imported()


def test_a_custom_chromium_is_read_through_its_keychain_item(home):
    keychain = {"account": "Helium", "services": ["Helium Storage Key"]}
    configure(auth={"chromeCookiePath": "~/helium/Cookies", "chromiumKeychain": keychain})
    with made_up_store(home / "helium/Cookies", [(".chatgpt.com", SESSION, "abc")]):
        assert imported() == {SESSION: "abc"}


def test_firefox_gives_its_ordinary_tabs_sign_in(home):
    store = home / ".mozilla/firefox/ab12.default-release/cookies.sqlite"
    store.parent.mkdir(parents=True)
    with closing(sqlite3.connect(store, isolation_level=None)) as database:
        database.execute("PRAGMA journal_mode=WAL")
        columns = "host, path, isSecure, expiry, name, value, isHttpOnly, originAttributes"
        database.execute(f"CREATE TABLE moz_cookies ({columns})")
        for value, container in (("mine", ""), ("boxed", "^userContextId=2")):
            row = (".chatgpt.com", "/", 1, 4e12, SESSION, value, 1, container)
            database.execute("INSERT INTO moz_cookies VALUES (?, ?, ?, ?, ?, ?, ?, ?)", row)
        assert imported("firefox", "default-release") == {SESSION: "mine"}


def test_a_real_chromium_profile_signs_in_and_the_paused_job_goes_on(home, repo):
    with chatgpt_site() as site:
        with sync_playwright() as playwright:
            profile = playwright.chromium.launch_persistent_context(
                home / ".config/chromium", executable_path=require_browser(Config())
            )
            tomorrow = {"expires": time.time() + 86400}
            profile.add_cookies([cookie | tomorrow for cookie in site.cookies(chunked=True)])
            profile.close()
        job = cli_json("ask", "Why?", "--wait", status=3)

        assert cli_json("auth", "--browser", "chromium")["signedIn"]
        assert cli_json("wait", job["id"])["status"] == "complete"

        host = site.cookies()[0]["domain"]
        write_files(home, {"bad.txt": f"{host}\tTRUE\t/\tTRUE\t0\t{SESSION}\tstale\n"})
        assert "is kept" in cli("auth", "--cookies-file", home / "bad.txt", status=1).stderr
        report = cli("doctor").stdout
        assert "ok    chatgpt" in report
        assert sign_ins.load("chatgpt", load_config()).account.name not in report
        assert len(site.questions) == 1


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
    assert read_cookie_file(tmp_path / "cookies") == [PLAYWRIGHT]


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
