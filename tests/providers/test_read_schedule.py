"""How often a site's record is read."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from oracle_tui.providers.collecting.read_schedule import SLOWEST_SECONDS, ReadSchedule


@given(st.lists(st.tuples(st.floats(0, 5), st.integers(0, 3), st.sampled_from([0, 0, 20]))))
def test_the_schedule_honours_retry_after_and_never_stops(events):
    schedule, now, forbidden_until = ReadSchedule(0), 0, 0
    for passed, state, retry_after in events:
        now += passed
        schedule.observe(state, now, first_gap=0.2, may_have_ended=state > 0)
        if now >= schedule.due:
            assert now >= forbidden_until
            schedule.has_read(now, retry_after)
            forbidden_until = now + retry_after
        assert schedule.due <= now + SLOWEST_SECONDS * 1.1


@pytest.mark.parametrize("flickers", [False, True])
def test_an_hours_wait_costs_about_a_read_a_minute(flickers):
    schedule, reads = ReadSchedule(0), 0
    for now in range(3600):
        schedule.observe(flickers and now % 2, now, first_gap=5, may_have_ended=True)
        if now >= schedule.due:
            schedule.has_read(now)
            reads += 1
    assert 55 < reads < 90
