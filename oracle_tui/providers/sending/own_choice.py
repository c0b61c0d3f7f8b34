"""Puts back the model that the user had chosen, on a site that saves the picker's choice.

The change is noted on disk, so that a later job puts it back if this worker dies first.
"""

import asyncio
from contextlib import suppress

from msgspec import Struct

from oracle_tui.providers.browser import tab as tabs
from oracle_tui.providers.browser.tab import Missing
from oracle_tui.providers.learned import Learned
from oracle_tui.providers.obstacles import blockers
from oracle_tui.providers.obstacles.loading import load_page
from oracle_tui.providers.sending.picker import NotOffered, PickerChoice
from oracle_tui.providers.sending.sender import Sender

ENTRY = "own choice"


class Change(Struct, frozen=True):
    """Two of the picker's labels."""

    users: str
    ours: str


def pending(learned: Learned) -> Change | None:
    return learned.get(ENTRY, Change)


def note_change(sender: Sender, choice: PickerChoice) -> None:
    if not (sender.saves_choice and choice.before):
        return
    learned, earlier = sender.tab.learned, pending(sender.tab.learned)
    # What a job finds in the picker may be another job's choice, not yet put back.
    is_ours = earlier and (choice.before == earlier.ours or sender.sending.draft.picked)
    users = earlier.users if earlier and is_ours else choice.before
    learned.put(ENTRY, Change(users, choice.label) if users != choice.label else None)


async def put_back(sender: Sender) -> None:
    """Do so on a new chat's page, unless the user has chosen something else since."""
    tab, change = sender.tab, pending(sender.tab.learned)
    if not change:
        return
    await load_page(sender.site, tab.home)
    names = await sender.tier_names()
    with suppress(Missing, NotOffered), blockers.closing_dialogs(sender.site):
        if await sender.picker.current(names) == change.ours:
            await sender.picker.choose(change.users, names)
            await asyncio.sleep(tabs.REACTION_SECONDS / 3)  # For the page to tell the site.
    tab.learned.put(ENTRY, None)
