"""Everything about a site that can be varied or broken. The defaults are a healthy site."""

from typing import Any, Literal, Self

import msgspec
from msgspec import Struct

from oracle_tui.standin.rebuilds import Rebuild

Control = Literal[
    "form",
    "editor",
    "plus",
    "file_input",
    "chip",
    "send",
    "stop",
    "mode",
    "picker",
    "menu",
    "slider",
    "turn",
    "answer",
    "copy",
]


class Switches(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    # The page. A switch that decides how it is built takes effect at the next load.
    shell: Literal["new", "old"] = "new"
    rebuild: Rebuild | None = None
    locale: Literal["en", "de"] = "en"
    renamed: frozenset[Control] = frozenset()
    """These lose their name, id, classes and data attributes, and gain `data-renamed`."""
    removed: frozenset[Control] = frozenset()
    late_hydration: bool = False
    """A decoy stands in for the editor until the `hydration` gate lets the page through."""
    draft: str = ""
    draft_attachment: bool = False
    hidden_composer: bool = False
    alarming_title: bool = False
    """A chat in the sidebar is named like one of the site's own errors."""
    mode: Literal["chat", "work", "absent"] = "chat"
    bare_code_blocks: bool = True
    """After a reload, ChatGPT's code blocks have no `<pre>`."""
    november: bool = True
    """Grok's markup since November 2026: another footer, Send and Stop, and a reasoning slot."""

    # Access.
    session: Literal["valid", "revoked", "login_buttons", "chooser", "error"] = "valid"
    rotate_tokens: bool = False
    workspace: bool = False
    """The API then wants `ChatGPT-Account-Id`."""
    challenge: bool = False
    challenge_loops: bool = True
    """The check then passes by itself in a browser that no program drives, and only there."""
    outage: bool = False
    dialog: Literal["throttle", "announcement", "suspicious", "age"] | None = None
    terms_gate: Literal["passing", "blocking"] | None = None

    # The model picker.
    picker: Literal["slider", "flat"] = "slider"
    """Only the old shell has the flat menu."""
    positions: Literal[6, 5, 4, 3, 1] = 5
    """One position is how the picker looks at the usage limit. Of six, none is Pro, and
    Work mode always has those."""
    locked_tick: bool = False
    slider_ticks: bool = True
    menu_closes: bool = False
    """The menu closes by itself after the first step."""
    rows: tuple[str, ...] = ()
    """Other labels for the flat menu, such as `Pro Extended`."""
    resets_on_upload: bool = False
    heavy: Literal["granted", "listed", "errors", "exhausted"] = "granted"

    # ChatGPT's tools and projects.
    tools: frozenset[Literal["research", "search"]] = frozenset({"research", "search"})
    research_spent: bool = False
    research_status: Literal[7] | None = None
    """The `async_status` of a conversation with research in it, running or not."""
    projects: tuple[str, ...] = ("Recipes", "Oracle jobs (old)", "Oracle jobs")
    project_chats_in_history: bool = False
    leaves_project: bool = False
    """A project's page turns into the home page when the question is typed."""

    # Uploading and sending.
    upload: Literal["accepted", "rejected", "dropped"] = "accepted"
    """A dropped upload looks fine, but the message arrives without it."""
    upload_seconds: float = 0
    upload_flow: Literal["direct", "reserved"] = "reserved"
    """Reserved is ChatGPT's `upload_reservations`, and Grok's `init`, `complete` and `status`."""
    suggestions: Literal["absent", "served", "failing"] = "failing"
    """A call that ChatGPT makes beside an upload, and that is no part of it."""
    processing_seconds: float = 0
    """Grok's first reply to an upload is never that it is ready. It is so this much later."""
    late_busy_sign: bool = True
    """In an upload's first 2.5 seconds, Send looks ready and a press is ignored."""
    busy_after_seconds: float = 0
    """The upload begins only this long after attaching, and the busy sign with it."""
    chip: Literal["plain", "renamed", "none"] = "plain"
    markdown_escapes: bool = False
    send: Literal["accepted", "ignored", "lost", "unconfirmed", "blocked", "capped", "too_long"] = (
        "accepted"
    )
    """Lost and unconfirmed sends both get a 502, but an unconfirmed one was stored."""
    accept_seconds: float = 0
    """ChatGPT replies to a send this late. Until then, the old shell shows only the question."""
    stream: Literal["by_model", "inline", "handoff", "endless"] = "by_model"
    frames: Literal["known", "opaque"] = "known"
    transport: Literal["socket", "lines"] = "socket"

    # Generating.
    thinking_seconds: float = 0
    writing_seconds: float = 0
    display: Literal["live", "frozen", "stale_stop", "interrupted", "quiet", "absent"] = "live"
    """How the page that sent the question misreports its progress. A reload shows the truth."""
    dead_turns: bool = True
    """A generation that breaks stays `in_progress` in ChatGPT's record for good."""
    retry_button: bool = True

    # The record.
    read_burst: int | None = 150
    """ChatGPT allows this many reads at once, its page's own among them. None is no limit."""
    read_refill_seconds: float = 60
    """After the burst, it allows one more read this often."""
    unread: bool = True
    """An ended conversation has the `async_status` 4 in place of none."""
    components: bool = True
    """Citations are `<Cite>` and `<FileCite>` tags in place of private-use tokens."""
    record_forms: frozenset[Literal["tree", "paged"]] = frozenset({"tree", "paged"})
    read_status: Literal[200, 401, 403, 404, 429, 500] = 200
    read_failures: int | None = None
    """How many reads get `read_status`; None is all of them."""
    models_list: bool = True
    stream_status: bool = True
    history: bool = True
    download_api: bool = True
    trailing_node: bool = False
    generated_ui: bool = False
    uppercase_sender: bool = True
    opening_stub: bool = False

    def changed(self, changes: dict[str, Any]) -> Self:
        """A copy with `changes`. An unknown switch or value raises `msgspec.ValidationError`."""
        return msgspec.convert(msgspec.structs.asdict(self) | changes, type(self))
