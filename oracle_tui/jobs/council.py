"""One question for several providers or models: a group of jobs that share one pack."""

from collections.abc import Mapping
from typing import NamedTuple, get_args

from msgspec import structs

from oracle_tui.config import ArchiveFormat
from oracle_tui.errors import OracleError
from oracle_tui.jobs.job import Job
from oracle_tui.jobs.question import Question, ResolvedQuestion, resolve
from oracle_tui.jobs.store import JobStore
from oracle_tui.providers.catalog import PROVIDERS, Selection, options_by_name, provider_id
from oracle_tui.providers.descriptor import Provider

MOST_MEMBERS = 8


class Target(NamedTuple):
    """A further member as it is typed: `grok`, `chatgpt:instant` or `model:PROVIDER/ID`."""

    provider: Provider
    choice: str

    @classmethod
    def parse(cls, text: str) -> "Target":
        name, _, choice = text.partition(":")
        provider = PROVIDERS[provider_id(name)]
        return cls(provider, choice.strip() and provider.choice.parse(choice))

    def takes(self, option: str) -> bool:
        """Whether an option that was given for the whole question applies to this member."""
        is_overridden = bool(self.choice) and option == self.provider.choice.name
        return self.provider.id in options_by_name()[option] and not is_overridden

    def options(self, given: Mapping[str, str]) -> dict[str, str]:
        own = {self.provider.choice.name: self.choice} if self.choice else {}
        return {name: value for name, value in given.items() if self.takes(name)} | own


def describe_targets() -> str:
    """`chatgpt[:PRESET], grok[:MODE], model:PROVIDER/ID`."""
    return ", ".join(
        f"{it.id}[:{it.choice.name.upper()}]"
        if it.choice.default
        else f"{it.id}:{it.choice.placeholder}"
        for it in PROVIDERS.values()
    )


def target_of(selection: Selection) -> str:
    return f"{selection.provider}:{selection.requested}"


def resolve_members(question: Question, store: JobStore) -> list[ResolvedQuestion]:
    """Settle the question for its own provider, then for each one of `question.also`."""
    if not question.also:
        return [resolve(question, store)]
    if len(question.also) >= MOST_MEMBERS:
        raise _refusal(f"A council has at most {MOST_MEMBERS} members.", "Name fewer.")
    if question.conversation is not None:
        raise _refusal("Only one member would know that conversation.", "Ask a new question.")
    targets = [Target.parse(text) for text in question.also]
    members = [_first_member(question, targets, store)]
    for target in targets:
        parent = members[0].parent
        further = structs.replace(
            question,
            provider=target.provider.id,
            options=target.options(question.options),
            follow_up=_counterpart(parent, target, members, store).id if parent else None,
        )
        member = resolve(further, store)
        if not parent and any(member.selection == other.selection for other in members):
            name = member.selection.full_name
            raise _refusal(f"{name} would get the question twice.", "Name each member once.")
        members.append(member)
    return _with_one_format(members)


def _first_member(question: Question, targets: list[Target], store: JobStore) -> ResolvedQuestion:
    """An option that is there for another member says nothing about the first one's provider."""
    given = question.options
    own = {name: it for name, it in given.items() if not any(t.takes(name) for t in targets)}
    provider = resolve(structs.replace(question, options=own), store).selection.provider
    options = own | Target(PROVIDERS[provider], "").options(given)
    return resolve(structs.replace(question, provider=provider, options=options), store)


def _counterpart(
    parent: Job, target: Target, members: list[ResolvedQuestion], store: JobStore
) -> Job:
    """The job whose thread a further member of a follow-up continues."""
    first = store.load(parent.thread_id) or parent
    taken = {member.parent.thread_id for member in members if member.parent}
    group = [job for job in store.group(first) if job.thread_id not in taken]
    same_provider = [job for job in group if job.selection.provider == target.provider.id]
    same_model = [job for job in same_provider if job.selection.requested == target.choice]
    if not same_provider:
        raise _refusal(
            f"{target.provider.name} has not seen the question of job {parent.short_id}, "
            "so it cannot take a follow-up.",
            "Leave it out, or ask a new question.",
        )
    return (same_model or same_provider)[0]


def _with_one_format(members: list[ResolvedQuestion]) -> list[ResolvedQuestion]:
    """Give all that take an archive the most widely readable of their formats."""
    formats = [it.archive_format for it in members if not it.selection.needs_text]
    shared = max(formats, key=get_args(ArchiveFormat).index, default=None)
    return [
        it if it.selection.needs_text else structs.replace(it, archive_format=shared)
        for it in members
    ]


def _refusal(message: str, next_step: str) -> OracleError:
    return OracleError("invalid_council", message, next_step)
