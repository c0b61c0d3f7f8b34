"""Importing a sign-in from the browsers on this machine."""

import json
import sqlite3
import struct
import sys
import tempfile
import time
from contextlib import closing
from hashlib import pbkdf2_hmac, sha256

import browser_cookie3
import pytest
from Cryptodome.Cipher import AES
from Cryptodome.Util.Padding import pad
from playwright.sync_api import sync_playwright

from oracle_tui.config import Config
from oracle_tui.config_files import load_config
from oracle_tui.errors import OracleError
from oracle_tui.providers import sign_ins
from oracle_tui.providers.executable import require_browser
from oracle_tui.providers.importing.sources import cookies_from_browser
from tests.support.cli import cli, cli_json, configure
from tests.support.repos import write_files
from tests.support.standin import chatgpt_site

SESSION = "__Secure-next-auth.session-token"
MAC = "Library/Application Support"
SAFARI = "Library/Containers/com.apple.Safari/Data/Library/Cookies/Cookies.binarycookies"
INSERT_IN_FIREFOX = "INSERT INTO moz_cookies (value, expiry, originAttributes) VALUES (?, ?, ?)"


@pytest.fixture
def keychain(monkeypatch):
    """Makes browser-cookie3 act as on macOS. Maps a service and an account to their password."""
    items = {}
    monkeypatch.setattr(sys, "platform", "darwin")
    monkeypatch.setattr(
        browser_cookie3, "_get_osx_keychain_password", lambda *item: items.get(item, b"peanuts")
    )
    return items


def imported(browser=None, profile=None):
    cookies = cookies_from_browser("chatgpt", browser, profile)
    return {cookie["name"]: cookie["value"] for cookie in cookies}


def chromium_store(path, token, *others, version=24, cipher=b"v10", password=b"peanuts"):
    """A cookie store whose rows are only in the log of a writer that is still open."""
    path.parent.mkdir(parents=True)
    database = sqlite3.connect(path, isolation_level=None)
    database.executescript(
        f"""PRAGMA journal_mode=WAL; PRAGMA locking_mode=EXCLUSIVE;
        CREATE TABLE meta (key, value); INSERT INTO meta VALUES ('version', {version});
        CREATE TABLE cookies (host_key, name, encrypted_value, value DEFAULT '', path DEFAULT '/',
            is_secure DEFAULT 1, expires_utc DEFAULT 0, is_httponly DEFAULT 1)"""
    )
    key = pbkdf2_hmac("sha1", password, b"saltysalt", 1003 if sys.platform == "darwin" else 1, 16)
    for host, name, value in [(".chatgpt.com", SESSION, token), *others]:
        plain = sha256(host.encode()).digest() * (version >= 24) + value.encode()
        encrypted = cipher + AES.new(key, AES.MODE_CBC, b" " * 16).encrypt(pad(plain, 16))
        insert = "INSERT INTO cookies (host_key, name, encrypted_value) VALUES (?, ?, ?)"
        database.execute(insert, (host, name, encrypted))
    return closing(database)


def firefox_store(path, *rows):
    """Each row is a token, its expiry and its container."""
    path.parent.mkdir(parents=True)
    database = sqlite3.connect(path, isolation_level=None)
    database.executescript(
        f"""PRAGMA journal_mode=WAL;
        CREATE TABLE moz_cookies (value, expiry, originAttributes, name DEFAULT '{SESSION}',
            host DEFAULT '.chatgpt.com', path DEFAULT '/', isSecure DEFAULT 1, isHttpOnly)"""
    )
    database.executemany(INSERT_IN_FIREFOX, rows)
    return closing(database)


def safari_store(token):
    """A `Cookies.binarycookies` of one page with one cookie."""
    texts, offsets = b"", []
    for text in (b".chatgpt.com", SESSION.encode(), b"/", token):
        offsets.append(56 + len(texts))
        texts += text + b"\0"
    cookie = struct.pack("<10I2d", 56 + len(texts), 0, 5, 0, *offsets, 0, 0, 3e9, 0) + texts
    page = b"\0\0\1\0" + struct.pack("<3I", 1, 16, 0) + cookie
    return b"cook" + struct.pack(">2I", 1, len(page)) + page


@pytest.mark.parametrize("version", [23, 24])
def test_a_fresh_login_is_read_without_a_trace(home, tmp_path, monkeypatch, version):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    others = [
        ("chatgpt.com", "_account", ""),
        (".chatgpt.com", "cf_clearance", "theirs"),
        (".notchatgpt.com", "oai-did", "a stranger's"),
    ]
    store = home / ".config/chromium/Default/Cookies"
    with chromium_store(store, "abc", *others, version=version):
        before = {path: path.read_bytes() for path in store.parent.iterdir()}
        assert imported() == {SESSION: "abc", "_account": ""}
        assert {path: path.read_bytes() for path in store.parent.iterdir()} == before
    assert list(tmp_path.iterdir()) == []


def test_cookies_that_cannot_be_decrypted_lead_to_the_direct_sign_in(home):
    with chromium_store(home / ".config/google-chrome/Default/Cookies", "abc", cipher=b"v20"):
        error = cli_json("auth", status=1)["error"]
    assert "only it can read them" in error["message"]
    assert "--login" in error["suggestedNextStep"]


def test_a_profile_is_chosen_by_name_or_by_the_config(home):
    chrome = home / ".config/google-chrome"
    labels = {"profile": {"info_cache": {"Profile 1": {"name": "Work"}}}}
    write_files(chrome, {"Local State": json.dumps(labels)})
    with (
        chromium_store(chrome / "Default/Cookies", "home"),
        chromium_store(chrome / "Profile 1/Network/Cookies", "work"),
    ):
        with pytest.raises(OracleError, match=r"Chrome \(Default\), Chrome \(Work\)"):
            imported()
        assert imported("Google Chrome", "work") == {SESSION: "work"}
        configure(auth={"chromeProfile": "Default"})
        assert imported() == {SESSION: "home"}
        configure(auth={"chromeCookiePath": str(home / "gone")})
        with pytest.raises(OracleError, match="No such file"):
            imported()


def test_profiles_of_one_name_are_told_apart_by_folder_and_never_guessed_between(home):
    configure(auth={"chromeProfile": "Default"})
    stable, beta = (home / f".config/microsoft-edge{it}/Default" for it in ("", "-beta"))
    with chromium_store(stable / "Cookies", "stable"), chromium_store(beta / "Cookies", "beta"):
        with pytest.raises(OracleError, match=f"in {stable}, .* in {beta}"):
            imported()
        assert imported(profile=str(beta)) == {SESSION: "beta"}


def test_on_macos_a_store_is_opened_with_its_own_browsers_key(home, keychain):
    store = home / MAC / "BraveSoftware/Brave-Browser/Default/Cookies"
    with chromium_store(store, "abc", password=b"brave's"):
        with pytest.raises(OracleError, match="Unlock the keychain"):
            imported()
        keychain["Brave Safe Storage", "Brave"] = b"brave's"
        assert imported() == {SESSION: "abc"}
        configure(auth={"chromeCookiePath": str(store)})
        assert imported() == {SESSION: "abc"}


def test_a_custom_chromium_is_read_through_its_keychain_item(home, keychain):
    keychain["Helium Storage Key", "Helium"] = b"helium's"
    item = {"account": "Helium", "services": ["Helium Safe Storage", "Helium Storage Key"]}
    configure(auth={"chromeCookiePath": "~/helium/Cookies", "chromiumKeychain": item})
    with chromium_store(home / "helium/Cookies", "abc", password=b"helium's"):
        assert imported() == {SESSION: "abc"}


def test_firefox_gives_the_sign_in_of_its_ordinary_tabs(home):
    rows = [("mine", 4e12, ""), ("boxed", 4e12, "^userContextId=2")]
    with firefox_store(home / ".mozilla/firefox/ab12.default-release/cookies.sqlite", *rows):
        assert imported("firefox", "default-release") == {SESSION: "mine"}


def test_a_sign_in_that_is_only_in_a_container_is_found(home):
    folder = home / ".mozilla/firefox/ab12.default"
    rows = [("work", 4e12, "^userContextId=2"), ("framed", 4e12, "^partitionKey=(https,a.org)")]
    names = [{"userContextId": 2, "l10nId": "user-context-work"}, {"userContextId": 7, "name": "X"}]
    with firefox_store(folder / "cookies.sqlite", *rows) as store:
        write_files(folder, {"containers.json": json.dumps({"identities": names})})
        assert imported() == {SESSION: "work"}
        store.execute(
            INSERT_IN_FIREFOX, ("x", 4e12, "^firstPartyDomain=chatgpt.com&userContextId=7")
        )
        with pytest.raises(OracleError, match=r"default::Work\), Firefox \(default::X\)"):
            imported()
        assert imported(profile="default::x") == {SESSION: "x"}


def test_profiles_are_found_under_a_moved_config_home_and_by_any_path(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "settings"))
    with (
        chromium_store(tmp_path / "settings/chromium/Default/Cookies", "moved"),
        firefox_store(tmp_path / "portable/cookies.sqlite", ("portable", 4e12, "")),
    ):
        assert imported() == {SESSION: "moved"}
        assert imported(profile=str(tmp_path / "portable")) == {SESSION: "portable"}


def test_an_expiry_in_milliseconds_can_have_passed(home):
    store = home / MAC / "Firefox/Profiles/ab12.default/cookies.sqlite"
    with (
        firefox_store(store, ("stale", 1.7e12, "")),
        pytest.raises(OracleError, match="not signed"),
    ):
        imported()


def test_safari_is_read_once_macos_shows_its_folder(home):
    with pytest.raises(OracleError, match="Full Disk Access"):
        imported("safari")
    write_files(home, {SAFARI: safari_store(b"abc")})
    assert imported("safari") == {SESSION: "abc"}


def test_a_damaged_store_does_not_hide_the_other_browsers(home):
    write_files(home, {SAFARI: safari_store(b"\xff")})
    with chromium_store(home / MAC / "Arc/User Data/Default/Cookies", "abc"):
        assert imported() == {SESSION: "abc"}
        with pytest.raises(OracleError, match="damaged"):
            imported("safari")


@pytest.mark.skipif(sys.platform == "darwin", reason="Playwright's profile has a mock keychain")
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
