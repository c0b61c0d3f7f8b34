"""What a user or an agent asks for, and how its provider, options, thread and paths are settled."""

import uuid
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from msgspec import Struct, field, structs

from oracle_tui.config import ArchiveFormat, Config
from oracle_tui.errors import OracleError
from oracle_tui.jobs.job import Job
from oracle_tui.jobs.store import JobStore
from oracle_tui.pack.bans import uploadable_config
from oracle_tui.pack.narrowing import Narrowing
from oracle_tui.pack.scope import as_glob
from oracle_tui.providers.catalog import PROVIDERS, SITES, Selection, options_by_name, provider_id
from oracle_tui.providers.contract import Delivery
from oracle_tui.providers.settings import default_of
from oracle_tui.text import without_surrogates


class Question(Struct, frozen=True, kw_only=True):
    project: Path
    prompt: str = ""
    paths: Sequence[str] = ()
    """Relative to the project. None means all of it, or for a follow-up what its parent sent."""
    narrowing: Narrowing = field(default_factory=Narrowing)
    no_files: bool = False
    attachments: Sequence[str] = ()
    by_hand: bool = False
    """The user sends it, so the job only waits for its answer."""
    provider: str | None = None
    options: Mapping[str, str] = {}
    """By the names in the providers' descriptors, and as typed."""
    follow_up: str | None = None
    conversation: str | None = None
    also: Sequence[str] = ()
    """Further members of a council, as `council.Target` reads them."""
    joins: str | None = None
    """The group of an earlier job that asked the same."""
    base: str | None = None
    """A follow-up has its parent's, unless this is empty."""
    session_id: str | None = None
    asker: str | None = None
    allow_secrets: Collection[str] = ()
    """Secret files that a person chose to let in."""


class ResolvedQuestion(Struct, frozen=True, kw_only=True):
    """A question whose destination is settled."""

    question: Question
    job_id: str
    selection: Selection
    paths: list[str]
    """With none, no pack is sent."""
    narrowing: Narrowing
    base: str | None
    archive_format: ArchiveFormat
    parent: Job | None
    delivery: Delivery


def resolve(question: Question, store: JobStore | None = None) -> ResolvedQuestion:
    """Settle provider, model, thread and paths. Reads no project file and starts nothing."""
    _check_names(question)
    config = uploadable_config(question.project)
    if question.follow_up is not None and question.conversation is not None:
        raise OracleError(
            "oracle_thread_target_conflict",
            "A question can follow up a job or continue a conversation, not both.",
            "Leave one of them out.",
        )
    parent, delivery, thread_provider = None, Delivery(), None
    if question.follow_up is not None:
        parent = _parent(question.follow_up, question.project, store or JobStore())
        delivery, thread_provider = continuing(parent), parent.selection.provider
    elif question.conversation is not None:
        from oracle_tui.providers.links import parse_conversation

        # A bare id is taken to be on the site that the question would go to.
        meant = _provider(question, config, None)
        site = meant if meant in SITES else Config().defaults.provider
        thread_provider, conversation_id, url = parse_conversation(
            question.conversation, config, site
        )
        delivery = Delivery(conversation_id=conversation_id, chat_url=url)
    selection = _selection(question, config, thread_provider, parent)
    paths, narrowing = _files(question, parent, store or JobStore())
    base = parent.base if parent and question.base is None else question.base
    usual_format = config.archive.format or selection.descriptor.archive_format
    return ResolvedQuestion(
        question=question,
        job_id=str(uuid.uuid4()),
        selection=selection,
        paths=paths,
        narrowing=narrowing,
        base=base or None,
        archive_format="md" if selection.needs_text else usual_format,
        parent=parent,
        delivery=delivery,
    )


def continuing(parent: Job) -> Delivery:
    """The unsent delivery of a follow-up. An open parent may not know its conversation yet."""
    if parent.status in ("failed", "cancelled"):
        raise OracleError(
            "follow_up_job_not_complete",
            f"Job {parent.short_id} is {parent.status}, so it has no answer to follow up.",
            f"Run `oracle-tui retry {parent.short_id}` first, or ask a new question.",
        )
    if parent.status != "complete" or not parent.is_on_site:
        return Delivery()
    if not parent.delivery.chat_url:
        raise OracleError(
            "follow_up_job_missing_chat_url",
            f"Job {parent.short_id} has no conversation on record.",
            "Ask a new question, or name the conversation by its URL.",
        )
    return Delivery(
        conversation_id=parent.delivery.conversation_id, chat_url=parent.delivery.chat_url
    )


def _check_names(question: Question) -> None:
    """Refuse names that are not UTF-8, which `job.json` could not hold."""
    for name in (
        str(question.project),
        *question.paths,
        *question.narrowing.describe(),
        question.base,
        *question.options.values(),
    ):
        if name and without_surrogates(name) != name:
            raise OracleError("name_not_utf8", f"The name {name!r} is not UTF-8.", "Rename it.")


def _parent(reference: str, project: Path, store: JobStore) -> Job:
    try:
        parent = store.find(reference, project)
    except OracleError as error:
        raise OracleError("follow_up_job_not_found", error.message, error.next_step) from error
    if parent.project != project:
        raise OracleError(
            "follow_up_job_wrong_project",
            f"Job {parent.short_id} belongs to {parent.project}.",
            "Follow it up from that project, or name its conversation by URL here.",
        )
    return parent


def _files(question: Question, parent: Job | None, store: JobStore) -> tuple[list[str], Narrowing]:
    """The paths and their narrowing: as they are given, or else as the parent had them."""
    own = question.narrowing
    if question.no_files:
        if question.paths or own:
            raise OracleError(
                "usage", "Files were chosen, and also none.", "Leave out one or the other."
            )
        return [], own
    if question.paths or not parent:
        return list(question.paths) or ["."], own
    paths, earlier = files_again(parent, store)
    exclude = (*earlier.exclude, *own.exclude)
    if own.grep or own.changed or own.budget:  # A new choice, within what the parent named.
        paths = still_there(parent.project, parent.paths) or ["."]
        return paths, structs.replace(own, exclude=exclude)
    return paths, structs.replace(earlier, exclude=exclude)


def files_again(job: Job, store: JobStore) -> tuple[list[str], Narrowing]:
    """The choice of files that `job` had. One made by its question becomes a list of them."""
    folder = store.folder(job.id)
    manifest = folder.read_manifest() if folder.manifest.exists() else None
    narrowing = manifest.narrowing if manifest else Narrowing()
    paths = [file.path for file in manifest.files] if manifest and narrowing.budget else job.paths
    return still_there(job.project, paths), structs.replace(narrowing, budget=None)


def still_there(project: Path, paths: list[str]) -> list[str]:
    """Those that exist, and the globs. If all are gone, they stay, so that packing says so."""
    kept = [path for path in paths if (project / path).exists() or as_glob(project, path)]
    return kept or paths


def _provider(question: Question, config: Config, thread_provider: str | None) -> str:
    """The one that is named, else the thread's, else the one that the options are for."""
    named = provider_id(question.provider) if question.provider else None
    if named and thread_provider and named != thread_provider:
        raise OracleError(
            "provider_mismatch",
            f"That thread is with {thread_provider}, and a thread cannot move to {named}.",
            "Leave the provider out, or ask a new question.",
        )
    default, owners = config.defaults.provider, options_by_name()
    implied = (next(iter(owners[name])) for name in question.options if default not in owners[name])
    return named or thread_provider or next(implied, default)


def _selection(
    question: Question, config: Config, thread_provider: str | None, parent: Job | None
) -> Selection:
    """Each option as it was given, else as the parent had it, else as the config has it."""
    provider = PROVIDERS[provider_id(_provider(question, config, thread_provider))]
    for name in question.options:
        if provider.id not in (owners := options_by_name()[name]):
            owner, option = next(iter(owners.items()))
            raise OracleError(
                "provider_mismatch",
                f"The {option.words} option goes with provider {owner}, "
                f"and this question goes to {provider.id}.",
                "Leave it out.",
            )
    chosen: dict[str, str] = {}
    for option in provider.all_options:
        given = question.options.get(option.name, "")
        inherited = parent.selection.get(option.name, "") if parent else ""
        if option.is_for_one_answer and not (parent and parent.asks_back):
            inherited = ""
        if option.is_for_new_threads and thread_provider:
            if given not in ("", inherited):
                message = f"A conversation that exists keeps its {option.words}."
                raise OracleError("oracle_thread_target_conflict", message, "Leave that out.")
            value = inherited
        elif option.name in question.options and option is not provider.choice:
            value = given  # An empty one sets the default aside.
        else:
            value = given or inherited or default_of(option, config)
        if value.strip() or option is provider.choice:
            chosen[option.name] = option.parse(value)
    return Selection(provider.id, **chosen)
