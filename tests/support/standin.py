"""The stand-in sites, in this process, with the user's config pointing at them."""

import json
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from oracle_tui.standin.chatgpt.site import ChatGptStandIn
from oracle_tui.standin.grok.site import GrokStandIn
from tests.support.cli import configure


def chatgpt_site(**switches):
    return _serving(ChatGptStandIn, "chatUrl", switches)


def grok_site(**switches):
    return _serving(GrokStandIn, "grokUrl", switches)


def cookies_file(site):
    """A file for `auth --cookies-file` that signs in to `site`."""
    path = site.folder / "cookies.json"
    path.write_text(json.dumps(site.cookies()))
    return path


@contextmanager
def _serving(kind, setting, switches):
    with TemporaryDirectory(prefix="standin-") as folder, kind(Path(folder)) as site:
        site.switch(**switches)
        configure(browser={setting: site.url})
        yield site
