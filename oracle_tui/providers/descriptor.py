"""How a provider describes itself. Flags, tool parameters, settings and dialogs derive from it."""

import re
from collections.abc import Callable, Mapping

from msgspec import Struct

from oracle_tui.config import ArchiveFormat
from oracle_tui.errors import OracleError


class OptionValue(Struct, frozen=True):
    id: str
    label: str = ""
    """As a menu shows it. Users may type this too."""
    short: str = ""
    """As a list of jobs shows it."""
    aliases: tuple[str, ...] = ()
    effort: str = ""
    """The effort that this value promises, where the site may offer the model at a lower one."""
    needs_text: bool = False
    """With this value the pack goes as one Markdown file instead of an archive."""


class Option(Struct, frozen=True):
    """Something to choose for a job."""

    name: str
    """In camel case, as tools and JSON spell it. `chatProject` is the flag `--chat-project`."""
    description: str
    values: tuple[OptionValue, ...] = ()
    """With none, any text is allowed."""
    placeholder: str = "NAME"
    default: str = ""
    setting: str = ""
    """The key under `defaults` in the config that overrides `default`."""
    check: Callable[[str], None] | None = None
    """Raises `OracleError` for text that cannot be right."""
    is_for_one_answer: bool = False
    """A follow-up inherits it only from a job that asked a question back."""
    is_for_new_threads: bool = False
    """It is fixed once a conversation exists."""
    is_user_only: bool = False
    """A project's config may not set it."""

    @property
    def words(self) -> str:
        return re.sub("[A-Z]", lambda capital: f" {capital[0].lower()}", self.name)

    @property
    def flag(self) -> str:
        return f"--{self.words.replace(' ', '-')}"

    def value(self, value_id: str) -> OptionValue:
        return next((it for it in self.values if it.id == value_id), OptionValue(value_id))

    def parse(self, text: str) -> str:
        """The value that `text` names, in its stored spelling."""
        if self.values:
            return look_up(self.words, text, {it.id: (it.label, *it.aliases) for it in self.values})
        if self.check:
            self.check(text.strip())
        return text.strip()


class Website(Struct, frozen=True):
    """Where a provider that is driven through the browser lives."""

    url: str
    """The page on which a new conversation starts."""
    setting: str
    """The key under `browser` in the config that points it at a loopback address."""
    former_hosts: tuple[str, ...] = ()
    """Hosts that redirect to `url`."""


class Provider(Struct, frozen=True, kw_only=True):
    id: str
    """The name of its folder."""
    name: str
    aliases: tuple[str, ...] = ()
    choice: Option
    """The option that picks the model. Every job has a value for it."""
    options: tuple[Option, ...] = ()
    site: Website | None = None
    """A site has a sign-in, takes a browser slot, and keeps each conversation, so that an answer
    can be collected later. Any other provider is sent the whole thread as text, each time."""
    runner: str = "oracle_tui.providers.site_runner:SiteRunner"
    """The `Runner` class, as `module:name`. Only the worker imports it."""
    estimator: str = ""
    """Its `estimate.Estimator`, in the same form, if what a question takes can be told before."""
    jobs_at_a_time: int = 32
    archive_format: ArchiveFormat = "tar.zst"
    archive_limit_mib: int = 250
    is_billed: bool = False
    """Each job costs money, so a project's config may not make it the default."""

    @property
    def all_options(self) -> tuple[Option, ...]:
        return self.choice, *self.options

    @property
    def archive_limit(self) -> int:
        return self.archive_limit_mib << 20


def look_up(kind: str, name: str, spellings: Mapping[str, tuple[str, ...]]) -> str:
    """The key of `spellings` that `name` means, whatever its case and punctuation."""
    for canonical, others in spellings.items():
        if _words(name) in map(_words, filter(None, (canonical, *others))):
            return canonical
    raise OracleError(
        f"invalid_{kind.replace(' ', '_')}",
        f"There is no {kind} {name!r}.",
        f"Use one of: {', '.join(spellings)}.",
        rejectedValue=name,
        allowedValues=list(spellings),
    )


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", name.lower())
