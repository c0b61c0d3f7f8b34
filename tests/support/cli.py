"""The command line and its config, as a user meets them."""

import json
import subprocess

from oracle_tui.config_files import read_json_object, user_config_path
from oracle_tui.locations import PYTHON

ORACLE_TUI = (*PYTHON, "oracle_tui")


def cli(*arguments, status=0, stdin="", **options):
    """Run `oracle-tui`, check its exit status and return the finished process."""
    command = [*ORACLE_TUI, *map(str, arguments)]
    done = subprocess.run(command, input=stdin, capture_output=True, text=True, **options)
    assert done.returncode == status, f"exit {done.returncode}\n{done.stdout}\n{done.stderr}"
    return done


def cli_json(*arguments, **options):
    return json.loads(cli(*arguments, "--json", **options).stdout)


def configure(**sections):
    """Add settings to the user's config, as in `configure(worker={"pollMs": 100})`."""
    path = user_config_path()
    document = read_json_object(path)
    for section, values in sections.items():
        document.setdefault(section, {}).update(values)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(document))
