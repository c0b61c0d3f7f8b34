"""The verdict on a turn, in a simulated hour and on saved observations."""

from dataclasses import dataclass, field

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from oracle_tui.providers.collecting.observation import Copied, Notice, Observation, PageTurn
from oracle_tui.providers.collecting.verdict import ends_cleanly, judge
from oracle_tui.providers.learned import Learned
from oracle_tui.providers.read_budget import SPARE_READS, ReadBudget
from oracle_tui.providers.site import Turn

WHOLE, HALF = "The lock leaks when the read fails.", "The lock leaks wh"


@dataclass
class World:
    """A site whose turn ends at `ends_at`, and a job that takes each step of the verdict."""

    ends_at: float = 3000
    ending: str = "finished"
    page: str = "live"
    record: int = 200
    has_status: bool = True
    notice: str = ""
    steps: list = field(default_factory=list)
    now: float = 0

    def run(self):
        """The last step, and the text that it takes."""
        self.seen = seen = Observation(deadline=5400, poll_seconds=5, has_conversation=True)
        seen.wants_report = self.ending == "report"
        for _ in range(20_000):
            self.look()
            seen.note_signs(self.now)
            step, at = judge(seen)
            if at > self.now:
                self.now = min(at, self.ends_at if self.now < self.ends_at else at, self.now + 5)
                continue
            self.steps.append(step)
            self.now += 0.01
            if step not in ("read", "ask_status", "reload", "copy"):
                taken = {"take_record": seen.record, "take_page": seen.page.copied}.get(step)
                return step, taken and taken.turn.markdown
            getattr(self, step)()
        raise AssertionError(f"it never ends: {self.steps[-9:]}")

    @property
    def is_over(self):
        return self.now >= self.ends_at

    @property
    def shown_text(self):
        is_frozen = self.page == "frozen" and self.seen.page.reloaded_at < self.ends_at
        if self.ending == "report":
            return "I have started."
        return WHOLE if self.is_over and self.ending == "finished" and not is_frozen else HALF

    def look(self):
        page, is_over = self.seen.page, self.is_over or self.ending == "report"
        is_busy = not is_over or (self.page == "stale_stop" and page.reloaded_at < self.ends_at)
        has_actions = is_over and self.ending != "dead"
        turn = PageTurn(True, True, len(self.shown_text), has_actions=has_actions)
        if self.page == "unknown":
            turn, is_busy = PageTurn(), False
        if (turn, is_busy) != (page.turn, page.is_busy):
            page.changed_at, page.is_fresh, page.copied = self.now, False, None
        page.turn, page.is_busy = turn, is_busy
        page.was_ever_busy |= is_busy
        page.notice = Notice(self.notice, False) if is_over and self.notice else None

    def read(self):
        record = self.seen.record
        turn = {
            "finished": Turn("ended", WHOLE),
            "report": Turn("ended", WHOLE, work="research"),
            "stopped": Turn("broken", HALF),
            "dead": Turn("running", HALF),
        }[self.ending]
        if not self.is_over:
            turn = Turn("running", HALF, work=turn.work or "task")
        if self.record != 200:
            turn, record.fault, record.fault_status = None, "refused", self.record
            record.failures += 1
            record.allowed_at = self.now + 60 if self.record == 429 else 0
        if turn != record.turn or record.failures == 1:
            record.changed_at = self.now
        record.turn, record.read_at = turn, self.now

    def ask_status(self):
        status = self.seen.status
        is_generating = not self.is_over and self.ending != "report" if self.has_status else None
        if is_generating != status.is_generating:
            status.is_generating, status.changed_at = is_generating, self.now
        status.asked_at = self.now

    def reload(self):
        page = self.seen.page
        page.reloads, page.reloaded_at = page.reloads + 1, self.now
        self.read()
        self.look()
        page.changed_at, page.is_fresh, page.copied = self.now, True, None

    def copy(self):
        self.seen.page.copied = Copied(Turn("ended", self.shown_text), "copy")


PAGES = ["live", "frozen", "stale_stop", "unknown"]


@given(
    st.builds(
        World,
        ends_at=st.floats(0, 600),
        ending=st.sampled_from(["finished", "stopped", "dead", "report"]),
        page=st.sampled_from(PAGES),
        record=st.sampled_from([200, 403, 404, 429]),
        has_status=st.booleans(),
    )
)
def test_only_a_whole_text_is_ever_taken_and_a_readable_one_always(world):
    step, text = world.run()

    assert text in (None, WHOLE)
    if world.record == 200:
        assert (text == WHOLE) == (world.ending in ("finished", "report"))
        assert world.now >= world.ends_at
    if world.record == 429:
        assert "reload" not in world.steps
    assert judge(msgspec.json.decode(msgspec.json.encode(world.seen), type=Observation))[0] == step


@pytest.mark.parametrize("page", PAGES)
def test_an_hours_answer_costs_a_few_reads_and_is_seen_at_once(page):
    world = World(ends_at=3600, page=page)

    assert world.run() == ("take_record", WHOLE)
    assert world.steps.count("read") <= 8
    assert world.now - world.ends_at <= (10.1 if page == "unknown" else 0.1)


def test_without_a_status_a_busy_page_still_saves_reads():
    world = World(ends_at=3600, has_status=False)

    assert world.run() == ("take_record", WHOLE)
    assert world.steps.count("read") <= 22


def test_a_research_is_read_once_a_minute():
    world = World(ends_at=1800, ending="report")

    assert world.run() == ("take_record", WHOLE)
    assert world.steps.count("read") <= 31


def test_a_rationed_record_leaves_the_text_of_the_open_page():
    world = World(record=429)

    assert world.run() == ("take_page", WHOLE)
    assert world.now - world.ends_at < 65


@pytest.mark.parametrize("notice", ["", "Denken fehlgeschlagen"])
@pytest.mark.parametrize("page", ["live", "unknown"])
def test_a_dead_turn_is_given_up_within_a_minute(page, notice):
    world = World(ending="dead", page=page, notice=notice)

    assert world.run() == ("broken", None)
    assert world.now - world.ends_at < 60


@pytest.mark.parametrize("text", ["Done.", "**Yes**", "42", "```\na\n```", "好。", "| a |"])
def test_a_whole_text_ends_cleanly(text):
    assert ends_cleanly(text)


@pytest.mark.parametrize("text", ["", "It lea", "Do this:", "```\nf()", "It is. ", "锁", "See ("])
def test_a_text_that_was_cut_does_not(text):
    assert not ends_cleanly(text)


def test_all_jobs_of_an_account_share_its_reads():
    one, other = (ReadBudget(Learned("chatgpt.com"), 60) for _ in range(2))
    for _ in range(SPARE_READS - 1):
        one.spend()
    assert other.seconds_until_spare == 0

    one.spend()
    assert (other.seconds_until_spare > 0, other.seconds_until_allowed) == (True, 0)
    one.note_refusal(600)
    assert 0 < other.seconds_until_allowed <= 600
