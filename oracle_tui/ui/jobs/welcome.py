"""What a project with no jobs shows: the first steps."""

from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.content import Content
from textual.widgets import Static

from oracle_tui.ui.themes import KEY, MUTED
from oracle_tui.ui.widgets.labels import hint, label
from oracle_tui.ui.window import Window

INTRO = (
    "It packs this project, leaves out the secrets, and asks through your own ChatGPT or Grok "
    "account. Jobs run on after you quit."
)
DEMO_INTRO = (
    "In this demo a real browser asks a stand-in site on this machine. It needs no account, "
    "nothing is uploaded, and no model writes the answers."
)


class Welcome(VerticalScroll):
    app: Window

    def compose(self) -> ComposeResult:
        yield Static()

    def show(self, *, is_signed_in: bool, elsewhere: int) -> None:
        other_projects = f"See the jobs of other projects ({elsewhere:,})"
        steps = {
            "jobs.sign_in": "" if is_signed_in else "Sign in first; once is enough",
            "jobs.new": "Ask a question about this project",
            "jobs.review": "Have the pending changes reviewed",
            "jobs.all_projects": other_projects if elsewhere else "",
            "window.help": "See every key",
        }
        lines = [
            label("Ask the oracle", "bold $text-primary"),
            label(""),
            label(DEMO_INTRO if self.app.is_demo else INTRO, MUTED),
            label(""),
            *(
                label(f" {self.app.key(action)} ", f"{KEY} on $panel") + label(f"  {words}")
                for action, words in steps.items()
                if words
            ),
        ]
        if not self.app.is_demo:
            lines += [label(""), hint("`oracle-tui install` adds /oracle and /ooc to pi.")]
        self.query_one(Static).update(Content("\n").join(lines))
