import json

import pytest

from oracle_tui.config_files import ignored_keys, load_config, save_user_setting, user_config_path
from oracle_tui.errors import OracleError
from tests.support.cli import configure
from tests.support.repos import write_files

SETTINGS = '{\n"defaults": {"preset": "instant"},\n"browser": {"runMode": "headless"}\n}\n'


def save_user_config(content):
    write_files(user_config_path().parent, {"oracle.json": content})


def save_project_config(repo, **sections):
    write_files(repo, {".pi/extensions/oracle.json": json.dumps(sections)})


@pytest.mark.parametrize(
    "content",
    [
        SETTINGS,
        "\ufeff" + SETTINGS.replace("\n", "\r\n\r\n"),
        SETTINGS.encode("utf-16"),
        SETTINGS.upper(),
        SETTINGS.replace("runMode", "run_mode"),
        '{"defaults.preset": "instant", "browser.runMode": "headless", "browser": {"args": []}}',
        SETTINGS.replace('"browser"', '"defaults": {"provider": "grok"}, "browser"'),
    ],
)
def test_config_is_read_as_editors_save_it(content):
    save_user_config(content)
    config = load_config()
    assert (config.defaults.preset, config.browser.run_mode) == ("instant", "headless")


def test_a_blank_file_means_the_defaults():
    without_a_file = load_config()
    save_user_config("\ufeff\r\n")
    assert load_config() == without_a_file


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('{"defaults": {},}', "line 1"),
        ("[]", "one JSON object"),
        ("[" * 100_000, "nested too deeply"),
        (" " * 2**20 + "{}", "1 MiB"),
        ('{"defaults": {"preset": "ultra"}}', "pro_extended"),
        ('{"browser": {"maxConcurrentJobs": 0}}', "browser.maxConcurrentJobs"),
        ('{"browser": {"chatUrl": "https://chatgpt.com.example.org/"}}', "loopback"),
        ('{"browser": {"chatUrl": "http://chatgpt.com/"}}', "https"),
        ('{"browser": {"executablePath": "~no-such-user/chrome"}}', "absolute"),
        ('{"browser": {"args": ["--remote-debugging-port=1"]}}', "private"),
        ('{"auth": {"chromiumKeychain": {"account": "a", "services": ["s"]}}}', "chromeCookiePath"),
    ],
    ids=lambda value: value[:30],
)
def test_a_broken_config_names_the_file_and_the_cause(content, cause):
    save_user_config(content)
    with pytest.raises(OracleError) as refusal:
        load_config()
    assert str(user_config_path()) in refusal.value.message
    assert cause in refusal.value.message


@pytest.mark.parametrize(
    "sections",
    [
        {"browser": {"executablePath": "/bin/true"}},
        {"BROWSER": {"chatUrl": "http://localhost:1/"}},
        {"auth": {"chromeProfile": "Work"}},
        {"advisor": {"mode": "watchdog"}},
        {"web": {"allowHosts": ["localhost"]}},
        {"features": {"guard": False}},
        {"features": {"Guard": "false"}},
        {"defaults": {"provider": "Model"}},
    ],
)
def test_a_project_cannot_run_spend_or_weaken(repo, sections):
    save_project_config(repo, **sections)
    with pytest.raises(OracleError, match="which a project may not"):
        load_config(repo)


def test_a_project_switches_features_off_but_never_on(repo):
    configure(features={"advisor": False}, defaults={"provider": "grok"})
    save_project_config(
        repo, features={"advisor": True, "ooc": False}, defaults={"preset": "instant"}
    )
    config = load_config(repo)
    assert (config.features.advisor, config.features.ooc) == (False, False)
    assert (config.defaults.provider, config.defaults.preset) == ("grok", "instant")


def test_a_saved_setting_replaces_its_dotted_spelling():
    save_user_config('{"advisor": {}, "advisor.model": "old/one"}')
    save_user_setting("advisor", "model", "new/one")
    assert load_config().advisor.model == "new/one"


def test_keys_without_meaning_are_accepted_reported_and_kept():
    configure(poller={"intervalMs": 5000}, browser={"cloneStrategy": "copy"})
    save_user_setting("advisor", "model", "a/b")
    assert load_config().advisor.model == "a/b"
    assert ignored_keys(user_config_path()) == ["poller", "browser.cloneStrategy"]
