"""The menus of the dialog: whom a question goes to, and what its changes are compared with."""

import asyncio
from contextlib import suppress
from pathlib import Path

from oracle_tui.errors import OracleError
from oracle_tui.pack.git import repository
from oracle_tui.pack.history import find_commit
from oracle_tui.providers import sign_ins
from oracle_tui.providers.catalog import PROVIDERS, SITES, Selection
from oracle_tui.providers.descriptor import Option, Provider
from oracle_tui.providers.model.descriptor import PROVIDER as PI_MODELS
from oracle_tui.providers.settings import default_of
from oracle_tui.ui.dialogs.entry import LineEntry
from oracle_tui.ui.window import Choice, Window

REF_FOLDERS = ("refs/heads", "refs/remotes", "refs/tags")


def target_name(selection: Selection) -> str:
    """`ChatGPT · Pro - Extended · Deep research`."""
    provider = selection.descriptor
    values = (it.value(selection[it.name]) for it in provider.all_options if it.name in selection)
    return " · ".join([provider.name, *(value.label or value.id for value in values)])


def is_signed_out(app: Window, selection: Selection) -> bool:
    return selection.provider in SITES and not sign_ins.is_signed_in(selection.provider, app.config)


async def choose_target(app: Window, current: Selection, *, in_thread: bool) -> Selection:
    """Let the user change the model, or one of its options. A thread keeps its provider."""
    choices: list[Choice[Selection | Option]] = []
    for provider in [current.descriptor] if in_thread else PROVIDERS.values():
        for target in await _targets(app, provider, current):
            name = target_name(Selection(provider.id, **_choice_of(target)))
            note = "signed out" if is_signed_out(app, target) else ""
            name += "" if target.requested else " · enter a name…"
            choices.append(Choice(name, target, note, target == current))
    for option in current.descriptor.options:
        if not (in_thread and option.is_for_new_threads):
            value = option.value(current.get(option.name, ""))
            choices.append(Choice(f"{option.words.capitalize()}…", option, value.label or value.id))
    chosen = await app.choose("Provider and model", choices)
    if isinstance(chosen, Option):
        return await _with_option(app, current, chosen)
    if chosen and not chosen.requested:
        chosen = await _with_option(app, chosen, chosen.descriptor.choice)
    return chosen if chosen and chosen.requested else current


async def choose_others(app: Window, first: Selection, others: list[Selection]) -> list[Selection]:
    """Let the user add one further member to a council, or take one out."""
    offered = [it for provider in PROVIDERS.values() for it in await _targets(app, provider, first)]
    choices = [Choice(target_name(it), it, "take out") for it in others]
    for target in offered:
        if target != first and target not in others:
            name = target_name(target) + ("" if target.requested else " · enter a name…")
            choices.append(Choice(name, target, "signed out" if is_signed_out(app, target) else ""))
    chosen = await app.choose("Also ask", choices)
    if chosen in others:
        return [other for other in others if other != chosen]
    if chosen and not chosen.requested:
        chosen = await _with_option(app, chosen, chosen.descriptor.choice)
    return [*others, chosen] if chosen and chosen.requested else others


async def choose_pi_model(app: Window, title: str, effect: str) -> str | None:
    """One of pi's models, for a call that costs money."""
    default = default_of(PI_MODELS.choice, app.config)
    if names := await _pi_models(app):
        return await app.choose(
            title, [Choice(it, it, current=it == default) for it in names], effect
        )
    advice = f"Name {PI_MODELS.choice.description}. It is billed to pi's account."
    return await app.ask(LineEntry(title, advice, default, effect=effect))


async def _targets(app: Window, provider: Provider, current: Selection) -> list[Selection]:
    """One for each of the provider's models. One without a model stands for typing a name."""
    choice = provider.choice
    others = {it.name: value for it in provider.options if (value := default_of(it, app.config))}
    known = [default_of(choice, app.config)]
    if provider.id == current.provider:
        others = {name: value for name, value in current.options.items() if name != choice.name}
        known.insert(0, current.requested)
    models = [value.id for value in choice.values]
    if not models:
        known += [] if provider.site else await _pi_models(app)
        models = [*dict.fromkeys(filter(None, known)), ""]
    return [_changed(Selection(provider.id, **others), choice, model) for model in models]


async def _with_option(app: Window, selection: Selection, option: Option) -> Selection:
    title, now = option.words.capitalize(), selection.get(option.name, "")
    if option.values:
        values = [("None", ""), *((it.label or it.id, it.id) for it in option.values)]
        value = await app.choose(title, [Choice(name, it, "", it == now) for name, it in values])
    else:
        value = await app.ask(LineEntry(title, f"Name {option.description}."))
    return selection if value is None else _changed(selection, option, value.strip())


def _changed(selection: Selection, option: Option, value: str) -> Selection:
    options = {**selection.options, option.name: value}
    return Selection(selection.provider, **{name: it for name, it in options.items() if it})


def _choice_of(selection: Selection) -> dict[str, str]:
    return {selection.descriptor.choice.name: selection.requested} if selection.requested else {}


async def _pi_models(app: Window) -> list[str]:
    from oracle_tui.pi.primitives import Pi

    if app.pi.peer:
        with suppress(OracleError):
            return [model.name for model in await Pi(app.pi.peer).models()]
    return []


async def choose_base(app: Window, project: Path, current: str | None) -> str | None:
    """A branch, a tag or a commit. None stands for the usual base."""
    git = await asyncio.to_thread(repository, project)
    listing = ("--sort=-creatordate", "--count=200", "--format=%(refname:short) %(subject)")
    refs = await asyncio.to_thread(git.text, "for-each-ref", *listing, *REF_FOLDERS)
    choices = [
        Choice("The usual base", "", "where this branch left the trunk", not current),
        Choice("HEAD", "HEAD", "only what is uncommitted", current == "HEAD"),
        Choice("HEAD~1", "HEAD~1", "the last commit too", current == "HEAD~1"),
        Choice("Another commit…", " "),
    ]
    for name, _, subject in (line.partition(" ") for line in refs.splitlines()):
        choices.append(Choice(name, name, subject[:40], name == current))
    chosen = await app.choose("Compare the changes with", choices)
    if chosen == " ":
        chosen = await app.ask(LineEntry("Compare the changes with", "A commit, such as HEAD~3."))
    if chosen and not await asyncio.to_thread(find_commit, git, chosen):
        raise OracleError("invalid_base", f"There is no commit or branch {chosen!r}.")
    return current if chosen is None else chosen or None
