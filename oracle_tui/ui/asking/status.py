"""The lines under the files: what goes with the question, and what does not."""

from collections.abc import Iterator, Sequence

from textual.content import Content

from oracle_tui.pack.manifest import SECRET, Redaction
from oracle_tui.pack.plan import Plan
from oracle_tui.providers.estimate import Estimate
from oracle_tui.text import count, dollars, one_line, rounded
from oracle_tui.ui.asking.file_chooser import FileChooser
from oracle_tui.ui.themes import MUTED
from oracle_tui.ui.widgets.labels import dotted, label

PLACES_NAMED = 2
WARNING = "$text-warning"


def status_lines(
    chooser: FileChooser, redacted: Sequence[Redaction], is_review: bool
) -> list[Content]:
    """`redacted` is what was found in the attachments."""
    plan = chooser.plan
    if chooser.problem:
        first = label(str(chooser.problem), "$text-error")
    elif not chooser.chosen.paths:
        first = dotted(label("No file is ticked, so no pack is sent.", WARNING), _since(chooser))
    else:
        first = dotted(_since(chooser), *_facts(plan, chooser, is_review)) if plan else label("")
    return [first, _secrets([*redacted, *(chooser.scan.secrets_in(plan) if plan else ())])]


def estimate_line(estimate: Estimate) -> Content:
    """`12 of 40 files fit · 98k of 128k tokens · $0.29, and up to $0.96 for the answer`"""
    files = len(estimate.fitting) + len(estimate.too_large)
    fits = label(f"{len(estimate.fitting):,} of {count(files, 'file')} fit", WARNING)
    price = "no price listed"
    if estimate.cost_usd or estimate.most_answer_cost_usd:
        price = f"{dollars(estimate.cost_usd)}, and up to "
        price += f"{dollars(estimate.most_answer_cost_usd)} for the answer"
    return dotted(
        label(one_line(estimate.model.rpartition("/")[2], 30), "bold"),
        fits if estimate.too_large else "all fits",
        f"{rounded(estimate.tokens)} of {rounded(estimate.context_window)} tokens",
        price,
    )


def _since(chooser: FileChooser) -> Content | None:
    if chooser.changed_since is None:
        return None
    if not chooser.changed_since:
        return label("Nothing changed since sent", MUTED)
    return label(f"{count(len(chooser.changed_since), 'file')} changed since sent", "$text-accent")


def _facts(plan: Plan, chooser: FileChooser, is_review: bool) -> Iterator[Content]:
    if plan.changes:
        yield label(f"± {count(len(plan.changes), 'pending change')}", WARNING)
    elif is_review and not plan.changes_left_out:
        yield label("No pending changes to review", WARNING)
    elif chooser.changed_since is None and not plan.changes_left_out:
        yield label("No pending changes", MUTED)
    if unsent := len(plan.changes_left_out):
        what = f"{unsent:,}" if plan.changes else count(unsent, "pending change")
        yield label(f"{what} not sent", WARNING)
    if let_in := len(chooser.chosen.secrets):
        yield label(f"{count(let_in, 'secret file')} let in", "bold $text-error")
    if secrets := sum(entry.reason == SECRET for entry in plan.left_out):
        yield label(f"{count(secrets, 'secret')} kept out", MUTED)
    if others := len(plan.left_out) - secrets:
        yield label(f"{others:,} left out", MUTED)


def _secrets(redacted: Sequence[Redaction]) -> Content:
    """`3 secrets will be redacted: a.py:1, a.py:9, …`"""
    named = redacted[:PLACES_NAMED]
    places = [f"{one_line(it.path.rpartition('/')[2], 30)}:{it.line}" for it in named]
    if len(redacted) > PLACES_NAMED:
        places.append("…")
    text = f"{count(len(redacted), 'secret')} will be redacted: {', '.join(places)}"
    return label(text if redacted else "", WARNING)
