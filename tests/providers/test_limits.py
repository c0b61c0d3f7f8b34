"""When a usage limit is taken to end."""

from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from oracle_tui.providers.obstacles.limits import usage_limit, wait_in


@pytest.mark.parametrize(
    ("hint", "minutes"),
    [
        ("Resets in 2 hours 5 minutes", 125),
        ("Try again after 3:45 PM.", 225),
        ("Wieder verfügbar um 09:00", 21 * 60),
        ('{"detail": {"clears_in": 600}}', 10),
        ("until 2030-01-01T13:00:00Z", 60),
        ("GPT-5.6 Sol is unavailable", 30),
    ],
)
def test_a_reset_time_is_read_from_the_sites_words(hint, minutes):
    noon = datetime(2030, 1, 1, 12, tzinfo=UTC)
    assert wait_in(hint, noon) // timedelta(minutes=1) == minutes


@given(st.text("0123456789:- TZ+apmhinsd", max_size=40))
def test_any_words_give_a_time_within_a_day(hint):
    wait = usage_limit("Spent", hint).wake_at - datetime.now(UTC)
    assert timedelta(0) < wait <= timedelta(days=1)
