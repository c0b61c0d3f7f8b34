"""Asking the side agent, as a window or a terminal does."""

from contextlib import closing

from oracle_tui.side.client import SideClient


async def ask(client, question, thread=None, *, approve=None):
    """The answered thread's transcript. `approve` is what a person would decide."""
    started = []

    def on_event(event):
        if event.kind == "approval":
            client.approve(started[0].id, approve)

    await client.follow(thread, question, started.append, on_event, can_approve=approve is not None)
    return started[0]


async def ask_live(pi, question, thread=None, **options):
    with closing(await pi.host.connect()) as peer:
        return await ask(SideClient(peer), question, thread, **options)


def messages_of(request):
    return request["body"].get("messages") or request["body"]["input"]


def last_text(request):
    """The text of a request's last user message, in any wire format."""
    content = [m for m in messages_of(request) if m.get("role") == "user"][-1]["content"]
    return content if isinstance(content, str) else content[-1]["text"]
