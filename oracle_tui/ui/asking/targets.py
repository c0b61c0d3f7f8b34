"""The providers and models that a question can be sent to."""

from contextlib import suppress
from typing import TYPE_CHECKING

from oracle_tui.errors import OracleError
from oracle_tui.providers import sign_ins
from oracle_tui.providers.catalog import PRESETS, PROVIDERS, SITES, Selection
from oracle_tui.ui.dialogs.entry import LineEntry
from oracle_tui.ui.dialogs.picker import Choice

if TYPE_CHECKING:
    from oracle_tui.ui.app import OracleApp

ANOTHER_MODEL = Selection("model")


def target_name(selection: Selection) -> str:
    choice = PRESETS[selection.preset].label if selection.preset else selection.label
    return f"{PROVIDERS[selection.provider].name} · {choice or 'enter a name…'}"


def is_signed_out(app: "OracleApp", selection: Selection) -> bool:
    return selection.provider in SITES and not sign_ins.is_signed_in(selection.provider, app.config)


async def choose_target(app: "OracleApp", current: Selection, *, in_thread: bool) -> Selection:
    """A thread can change its preset, never its provider."""
    models = [current.model, app.config.defaults.model, *await _pi_models(app)]
    targets = [
        *(Selection("chatgpt", preset=preset) for preset in PRESETS),
        Selection("grok", mode="heavy"),
        *(Selection("model", model=model) for model in dict.fromkeys(models) if model),
        ANOTHER_MODEL,
    ]
    choices = [
        Choice(target_name(t), t, "signed out" if is_signed_out(app, t) else "", t == current)
        for t in targets
        if t.provider == current.provider or not in_thread
    ]
    chosen = await app.choose("Provider and model", choices)
    if chosen == ANOTHER_MODEL:
        advice = "Name it as PROVIDER/ID, from `pi --list-models`. It is billed to pi's account."
        model = await app.ask(LineEntry("A pi model", advice))
        chosen = Selection("model", model=model) if model else None
    return chosen or current


async def _pi_models(app: "OracleApp") -> list[str]:
    from oracle_tui.pi.primitives import Pi

    if app.pi.peer:
        with suppress(OracleError):
            return [model.name for model in await Pi(app.pi.peer).models()]
    return []
