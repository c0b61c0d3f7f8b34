"""A person who goes by what is on the screen can use every variant of every rebuild."""

import pytest

from oracle_tui.standin.rebuilds import HARMLESS_EVENTS, KINDS, PARTS, Rebuild, seeded, variants
from tests.standin.person import Person
from tests.support.standin import chatgpt_site, grok_site


def every_variant(part):
    """As few rebuilds as hold each variant once."""
    kinds = variants(part)
    for turn in range(max(map(len, kinds.values()))):
        yield Rebuild({kind: names[turn % len(names)] for kind, names in kinds.items()}, part, turn)


REBUILDS = [rebuild for part in PARTS for rebuild in every_variant(part)]


@pytest.mark.parametrize("rebuild", REBUILDS, ids=lambda it: f"{it.part}-{it.seed}")
def test_a_person_can_ask(page, rebuild):
    serving, tier, model = [(chatgpt_site, "Pro", "gpt-6-pro"), (grok_site, "Heavy", "heavy")][
        rebuild.seed % 2
    ]
    with serving(rebuild=rebuild) as site:
        page.context.add_cookies(site.cookies())
        page.goto(site.url)
        Person(page, site).ask("One\n\n  two", tier)
        page.get_by_text("This is the answer").wait_for()

        [question] = site.questions
        assert (question.text, question.model) == ("One\n\n  two", model)
        assert [attachment.name for attachment in question.attachments] == ["pack.zip"]
        assert set(site.events) <= set(HARMLESS_EVENTS)


@pytest.mark.parametrize("part", PARTS)
def test_the_seeds_change_each_kind_alone_and_all_together(part):
    kinds = [tuple(seeded(seed, part).changes) for seed in range(50)]
    assert {(kind,) for kind in KINDS} | {KINDS} <= set(kinds)


def test_a_moved_endpoint_is_gone_from_its_old_address():
    rebuild = Rebuild({"endpoints": "prefix"})
    assert rebuild.usual_path("/web-api/models") == "/backend-api/models"
    assert rebuild.usual_path("/backend-api/models") is None
