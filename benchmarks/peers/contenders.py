"""How each tool is signed in and asked. All run headless, and otherwise on their defaults."""

import os
import subprocess
import time
import uuid
from contextlib import ExitStack, contextmanager
from pathlib import Path

from playwright.sync_api import sync_playwright

from benchmarks.harness import scratch_home
from benchmarks.peers.install import MODULES, NODE, agent_browser
from oracle_tui import locations
from tests.support.cli import ORACLE_TUI, cli, configure
from tests.support.pi import RpcPi, pi_installed
from tests.support.sandbox import started_in
from tests.support.standin import cookies_file
from tests.support.waiting import wait_for

MOST_JOBS = 4
STARTING_SECONDS = 2
MEDIUM = 1
"""The picker starts here, so that every tool has to move it."""


class Contender:
    name: str

    def __init__(self, stage, home, stack):
        self.stage = stage
        self.home = home
        self.stack = stack

    @classmethod
    @contextmanager
    def signed_in(cls, stage):
        """The tool in a new home, with no browser or worker running."""
        with scratch_home() as home, ExitStack() as stack:
            os.environ["TMPDIR"] = str(home)
            contender = cls(stage, home, stack)
            contender.set_up()
            stage.site.position = MEDIUM
            yield contender

    def set_up(self):
        raise NotImplementedError

    def ask(self, prompt):
        """Start a job on Pro with the whole project. Gives the file that will hold the answer."""
        raise NotImplementedError

    def processes(self):
        """Everything that runs on the tool's behalf."""
        return started_in(self.home)

    def configure_browser(self):
        """pi-oracle's settings, which are ours too."""
        browser = {"executablePath": str(self.stage.browser), "maxConcurrentJobs": MOST_JOBS}
        configure(browser=browser)


class Command(Contender):
    """A tool whose command prints the answer, or writes it, and exits."""

    def start(self, *command, output):
        with output.open("w") as stdout, (self.home / "stderr.log").open("a") as stderr:
            streams = {"stdin": subprocess.DEVNULL, "stdout": stdout, "stderr": stderr}
            process = subprocess.Popen(command, cwd=self.stage.project, **streams)
        self.stack.callback(process.wait)
        self.stack.callback(process.kill)

    def new_file(self):
        return self.home / f"{uuid.uuid4()}.md"


class InPi(Contender):
    """A tool that pi's model calls. pi is up and idle before the clock starts."""

    def start_pi(self, *arguments, bridge):
        self.model = self.stack.enter_context(pi_installed(bridge=bridge))
        self.pi = self.stack.enter_context(RpcPi(self.stage.project, *arguments))
        self.pi.prompt("Hello.")
        time.sleep(STARTING_SECONDS)

    def ask(self, prompt):
        result = self.pi.call_tool(self.model, "oracle_submit", prompt=prompt, files=["src"])
        assert not result["isError"], result["text"]
        return Path(result["details"]["job"]["responsePath"])

    def processes(self):
        """Without pi itself, which runs anyway. That counts our host, and not pi-oracle's share."""
        return [it for it in super().processes() if it.pid != self.pi.process.pid]


class Ours(Contender):
    def sign_in(self):
        self.configure_browser()
        cli("auth", "--cookies-file", cookies_file(self.stage.site))
        cli("worker", "stop")
        wait_for(lambda: not started_in(self.home))


class OursInPi(Ours, InPi):
    name = "oracle-tui in pi"

    def set_up(self):
        self.sign_in()
        self.start_pi(bridge=True)


class OurCommand(Ours, Command):
    name = "oracle-tui ask"

    def set_up(self):
        self.sign_in()

    def ask(self, prompt):
        answer = self.new_file()
        self.start(*ORACLE_TUI, "ask", prompt, "src", "--wait", output=answer)
        return answer


class PiOracle(InPi):
    name = "pi-oracle"

    def set_up(self):
        self.configure_browser()
        self._seed_profile()
        os.environ["AGENT_BROWSER_PATH"] = str(agent_browser())
        os.environ["AGENT_BROWSER_NO_VERSION_CHECK"] = "1"
        self.start_pi("--extension", MODULES / "pi-oracle", bridge=False)

    def _seed_profile(self):
        """What its /oracle-auth leaves behind, given a desktop browser to take cookies from."""
        seed = locations.agent_dir() / "extensions" / "oracle-auth-seed-profile"
        with sync_playwright() as playwright:
            launch = playwright.chromium.launch_persistent_context
            with launch(seed, executable_path=self.stage.browser) as context:
                context.add_cookies(self.stage.site.cookies())
        (seed / ".oracle-seed-generation").write_text("1\n")


class SteipeteOracle(Command):
    name = "@steipete/oracle"

    def set_up(self):
        self.cookies = cookies_file(self.stage.site)

    def ask(self, prompt):
        answer = self.new_file()
        self.start(
            *(NODE, MODULES / "@steipete/oracle/dist/bin/oracle-cli.js"),
            *("--engine", "browser", "--browser-headless", "--no-notify", "--wait"),
            # Its default model has no row in this menu, and it would search for 30 s.
            *("--browser-model-strategy", "current", "--browser-thinking-time", "pro"),
            *("--browser-chrome-path", self.stage.browser),
            *("--browser-inline-cookies-file", self.cookies),
            *("--prompt", prompt, "--file", "src", "--write-output", answer),
            output=answer.with_suffix(".log"),
        )
        return answer
