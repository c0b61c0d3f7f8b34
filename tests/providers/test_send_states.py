"""The state machine of a send, under any order of moves, requests, crashes and full disks."""

from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from oracle_tui.providers.browser.requests import SiteReply
from oracle_tui.providers.contract import Delivery
from oracle_tui.providers.sending.states import (
    Draft,
    Fault,
    IllegalMove,
    Left,
    Pressed,
    Refused,
    Sending,
    SendRequest,
    Withheld,
    delivery_in,
)

WRONG = Fault("model", "asked for another model")


class World:
    """A job, its disk and a site. Each method is something that can happen next."""

    def __init__(self):
        self.disk = Delivery()
        self.is_disk_full = False
        self.stored = []
        """The ids of the questions that the site has."""
        self.crash()

    def store(self, state):
        delivery = delivery_in(state, self.disk)
        if self.is_disk_full and delivery != self.disk:
            raise OSError("full")
        self.disk = delivery

    def crash(self):
        self.sending = Sending()
        self.sending.store = self.store
        self.sending.start(Draft("Why?"), self.disk)
        self.is_pressed = False

    def reload(self):
        self.sending.save()
        self.sending.start(Draft("Why?"), self.disk)
        self.is_pressed = False

    def fill_disk(self):
        self.is_disk_full = not self.is_disk_full

    def compose(self):
        self.sending.reach("send", picked="Pro")

    def get_stuck(self):
        self.sending.get_stuck()

    def press(self):
        self.sending.press()
        assert self.disk.state == "attempted", "the press would come before its record"
        self.is_pressed = True

    def ignore_the_press(self):
        if self.is_pressed:
            self.sending.press_did_nothing()
            self.is_pressed = False

    def request(self, *, fault=None, is_stored=True):
        if not self.is_pressed:
            return None
        self.is_pressed = False
        request = SendRequest("/send", f"id-{len(self.stored)}", "pro", fault=fault)
        self.sending.leave(request)
        if is_stored:
            self.stored.append(request.message_id)
        return request

    def request_unseen(self):
        if self.is_pressed:
            self.is_pressed = False
            self.stored.append(None)

    def request_wrongly(self):
        if request := self.request(fault=WRONG, is_stored=False):
            self.sending.withhold(request, WRONG)

    def request_in_vain(self):
        if self.request(is_stored=False):
            self.sending.refuse(SiteReply(429))
            self.sending.refusal_stored_nothing()

    def withhold_a_stray_request(self):
        self.sending.withhold(SendRequest(), WRONG)

    def acknowledge(self):
        if self.stored:
            self.sending.accept(conversation_id="thread")

    def fail(self):
        self.sending.refuse(SiteReply(502))


EVENTS = [name for name in vars(World) if not name.startswith("_") and name != "store"]


@settings(max_examples=600, derandomize=True)
@given(st.lists(st.sampled_from([*EVENTS, "press", "request"]), max_size=40))
def test_a_question_is_sent_at_most_once_and_never_forgotten(events):
    world = World()
    for event in events:
        was_accepted = world.disk.state == "accepted"
        with suppress(IllegalMove, OSError):
            getattr(world, event)()

        assert len(world.stored) <= 1
        assert not (world.stored and world.disk.state == "not_sent")
        assert world.disk.state == "accepted" or not was_accepted
        assert world.disk.state != "accepted" or world.disk.message_id in (None, *world.stored)


def test_the_message_id_is_on_disk_as_the_request_leaves():
    world = World()
    world.compose()
    world.press()
    world.request()

    assert isinstance(world.sending.state, Left)
    assert world.disk == Delivery("attempted", message_id="id-0", picked="Pro", sent_model="pro")


@pytest.mark.parametrize(
    ("events", "kind", "on_disk"),
    [
        (["request_wrongly"], Withheld, "not_sent"),
        (["request", "fail"], Refused, "attempted"),
        (["request_unseen", "crash"], Pressed, "attempted"),
    ],
)
def test_only_a_fresh_composer_is_pressed(events, kind, on_disk):
    world = World()
    for event in ["press", *events]:
        getattr(world, event)()

    assert (type(world.sending.state), world.disk.state) == (kind, on_disk)
    with pytest.raises(IllegalMove):
        world.press()
