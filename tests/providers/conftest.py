"""One browser serves a whole module, since starting it is the dearest part of a test."""

import os

import pytest
import pytest_asyncio

from oracle_tui.providers.browser import tab
from oracle_tui.providers.collecting import recovery, verdict
from oracle_tui.providers.site_runner import SiteRunner
from tests.support.sandbox import end_processes, sandbox_environment
from tests.support.site_jobs import InProcessJob, save_sign_in
from tests.support.standin import chatgpt_site


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def runner(tmp_path_factory):
    home, runner = tmp_path_factory.mktemp("browser"), SiteRunner()
    # Started outside any test's home, whose processes are ended with the test.
    with pytest.MonkeyPatch.context() as patch:
        environment = sandbox_environment(home, os.environ)
        for name in os.environ.keys() - environment.keys():
            patch.delenv(name)
        for name, value in environment.items():
            patch.setenv(name, value)
        await runner._own.warm_up()
    yield runner
    await runner.close()
    end_processes(home)


@pytest.fixture
def site():
    with chatgpt_site() as site:
        save_sign_in(site)
        yield site


@pytest_asyncio.fixture(loop_scope="module")
async def make_job(runner, repo):
    """`await make_job("Why?", preset="instant").run()`. Each job's log shows on a failure."""
    jobs = []

    def make(prompt=None, **options):
        jobs.append(InProcessJob(runner, repo, prompt, **options))
        return jobs[-1]

    yield make
    for made in jobs:
        await runner.release(made.id)
        print(made.files.log.read_text())


@pytest.fixture
def no_record(monkeypatch):
    """The switch `read_status` then fails the page's own reads too."""
    monkeypatch.setattr("oracle_tui.standin.site.PAGE_HEADER", "X-None")


@pytest.fixture
def short_waits(monkeypatch):
    """Shortens the waits after which something counts as absent. For tests in which it is."""
    monkeypatch.setattr(tab, "CONTROL_SECONDS", 4)
    monkeypatch.setattr(recovery, "LOOKS_AFTER_SECONDS", (0,))
    monkeypatch.setattr(verdict, "STEADY_SECONDS", 0.6)
    monkeypatch.setattr(verdict, "STALLED_SECONDS", 4)
    monkeypatch.setattr(verdict, "SETTLED_SECONDS", 0.3)
    monkeypatch.setattr(verdict, "DOUBTFUL_SECONDS", 2)
