"""A virtual X desktop, for the browser's real windows."""

import os
import shutil
import subprocess
from contextlib import contextmanager
from unittest import mock

from tests.support.sandbox import MARKER
from tests.support.waiting import wait_for

PROGRAMS = ("Xvfb", "openbox", "xdotool", "xev")
IS_AVAILABLE = all(map(shutil.which, PROGRAMS))


def xdotool(*arguments):
    return subprocess.run(["xdotool", *arguments], capture_output=True, text=True).stdout.strip()


def focused():
    return xdotool("getactivewindow", "getwindowname")


@contextmanager
def desktop(events):
    """Sets `DISPLAY`. The user's own window has the focus, and logs its changes to `events`."""
    command = ["Xvfb", "-displayfd", "1", "-noreset", "-nolisten", "tcp"]
    processes = [_start(command, stdout=subprocess.PIPE, text=True)]
    try:
        with mock.patch.dict(os.environ, DISPLAY=f":{processes[0].stdout.readline().strip()}"):
            processes.append(_start(["openbox"], stderr=subprocess.DEVNULL))
            wait_for(lambda: xdotool("get_num_desktops"))
            with events.open("w") as log:
                own_window = ["xev", "-event", "focus", "-name", "Mine"]
                processes.append(_start(own_window, stdout=log))
            activate = ("search", "--name", "Mine", "windowactivate")
            wait_for(lambda: xdotool(*activate) or focused() == "Mine")
            yield events
    finally:
        for process in reversed(processes):
            process.terminate()
            process.communicate()


def _start(command, **options):
    """Without the sandbox's mark, so that it does not count as a process of the product's."""
    variables = {name: value for name, value in os.environ.items() if name != MARKER}
    return subprocess.Popen(command, env=variables, **options)
