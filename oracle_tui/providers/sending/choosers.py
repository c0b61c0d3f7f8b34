"""Finds the part of a page or a menu that sets the model: rows, a native list or a slider."""

import re
from collections import Counter
from typing import NamedTuple

from oracle_tui.providers.browser.tab import Element, Tab
from oracle_tui.providers.sending.tier_names import TierNames

COUNT = re.compile(r"\s*[,，、(]\D*(\d+)\D+(\d+)\D*$")
"""As in `High, 3 of 5.`"""
VERSION = re.compile(r"\d|GPT|o\d")
FEWEST_UNKNOWN_ROWS = 3


class Chooser(NamedTuple):
    rows: list[Element]
    """A native list's options count as its rows."""
    slider: Element | None = None
    select: Element | None = None
    is_sure: bool = True
    """Otherwise it is of the right kind, but nothing shows that it sets the model."""


def chooser_among(
    tab: Tab, elements: list[Element], names: TierNames, trigger: Element | None = None
) -> Chooser | None:
    """The likeliest chooser among a menu's elements, or without a trigger among a page's."""
    elements = elements if trigger else sorted(elements, key=lambda it: it.place != "composer")
    found = [
        *(_slider(it, names) for it in elements if it.slider and it.enabled),
        *(_select(it, names) for it in elements if it.options and it.enabled),
    ]
    rows = [it for it in elements if _is_row(tab, it, names)]
    groups = dict.fromkeys(it.group for it in rows)
    for group in [rows] if trigger else [[it for it in rows if it.group == key] for key in groups]:
        found.append(_rows(group, names, trigger))
    choosers = [it for it in found if it]
    return max(choosers, key=lambda it: it.is_sure, default=None)


def slider_label(slider: Element) -> str:
    """What the page calls the slider's value, without its `3 of 5`."""
    return COUNT.sub("", slider.slider.label.strip()) if slider.slider else ""


def _is_row(tab: Tab, element: Element, names: TierNames) -> bool:
    label = element.title
    if not label or element.slider or element.options or element.place in ("aside", "chip"):
        return False
    if any(tab.data.says(kind, label) for kind in ("harmful", "dismiss", "confirm")):
        return False
    return not element.opens and bool(names.of(label) or not VERSION.match(label))


def _slider(element: Element, names: TierNames) -> Chooser:
    assert element.slider
    stops = element.slider.high - element.slider.low + 1
    is_sure = bool(names.of(slider_label(element))) or stops == len(names.order)
    return Chooser([], slider=element, is_sure=is_sure)


def _select(element: Element, names: TierNames) -> Chooser | None:
    rows = [
        Element(title=it.title, enabled=it.enabled, chosen=it.chosen, key=index)
        for index, it in enumerate(element.options)
    ]
    found = _rows([it for it in rows if it.title], names, None)
    return found._replace(select=element) if found else None


def _rows(rows: list[Element], names: TierNames, trigger: Element | None) -> Chooser | None:
    """Rows that name tiers, else enough rows of which one is plainly the current choice."""
    named = [it for it in rows if names.of(it.title)]
    if kinds := Counter((it.role, it.chosen is None) for it in named or rows).most_common(1):
        rows = [it for it in rows if (it.role, it.chosen is None) == kinds[0][0] or it in named]
    if len({names.of(it.title) for it in named}) > 1:
        return Chooser(rows)
    is_shown = trigger and names.shown_in(trigger.text, [it.title for it in rows])
    if len(rows) >= FEWEST_UNKNOWN_ROWS and (is_shown or any(it.chosen for it in rows)):
        return Chooser(rows, is_sure=bool(named) or len(rows) == len(names.order))
    if trigger and rows and not any(it.enabled for it in rows):
        return Chooser(rows, is_sure=False)  # As at a usage limit.
    return Chooser(rows, is_sure=False) if trigger and len(rows) == len(names.order) else None
