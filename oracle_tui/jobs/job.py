"""A job as `job.json` holds it: what every job has, what each status adds, and the moves."""

from datetime import datetime
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, get_args

from msgspec import Meta, Struct, field, structs

from oracle_tui.errors import OracleError
from oracle_tui.providers.catalog import Selection
from oracle_tui.providers.contract import Delivery, Reason
from oracle_tui.text import now

FORMAT_VERSION = 1
EVENTS_KEPT = 64
LONGEST_TITLE = 120

Moment = Annotated[datetime, Meta(tz=True)]
Status = Literal["queued", "waiting", "paused", "complete", "failed", "cancelled"]

# `waiting` means that the worker is on it; the phase says at which step.
MOVES: dict[Status, tuple[Status, ...]] = {
    "queued": ("queued", "waiting", "complete", "failed", "cancelled"),
    "waiting": ("queued", "waiting", "paused", "complete", "failed", "cancelled"),
    "paused": ("queued", "complete", "failed", "cancelled"),
    "failed": ("queued", "complete"),
    "cancelled": ("queued", "complete"),
    "complete": (),
}


class JobPart(Struct, frozen=True, rename="camel", kw_only=True):
    pass


class Need(JobPart, frozen=True, omit_defaults=True):
    reason: Reason
    message: str
    wake_at: Moment | None = None


class ModelReport(JobPart, frozen=True):
    requested: str
    observed: str | None = None
    effort: str | None = None
    verified: bool = False


class PackSummary(JobPart, frozen=True):
    name: str
    sha256: str
    bytes: int
    initial_bytes: int
    files: int


class Attachment(JobPart, frozen=True):
    """A log or a picture that goes beside the pack, kept in the job's `attachments/`."""

    name: str
    sha256: str
    bytes: int


class LifecycleEvent(JobPart, frozen=True, gc=False):
    at: Moment
    status: str
    phase: str
    message: str


class Job(JobPart, frozen=True, kw_only=True, tag_field="status"):
    """What a job has in every status. Each status is a subclass, which adds its own data."""

    status: ClassVar[Status]

    format_version: int
    id: str
    title: str
    phase: str = "queued"
    attempt: int = 1
    """Rises each time that an ended job is taken up again; each attempt wakes pi once."""

    project_id: str
    """The project's root folder."""
    session_id: str | None = None
    """The file of the pi session that asked."""
    asker: str | None = None
    """Which live pi asked, since two can share a session file."""

    selection: Selection
    paths: list[str]
    base: str | None = None
    pack: PackSummary | None
    attachments: tuple[Attachment, ...] = ()
    fingerprint: str
    """Equal for two submits of the same question."""
    follow_up_to_job_id: str | None = None
    first_of_group: str | None = field(default=None, name="secondOpinionOn")
    """For a further member of a council, the id of the first."""
    thread_id: str
    """The id of the thread's first job, or of the conversation that the user named."""
    delivery: Delivery = Delivery()

    created_at: Moment
    queued_at: Moment
    """The queue runs in this order."""
    submitted_at: Moment | None = None

    model: ModelReport
    named_effort: str = ""
    """The effort that the asker named. A default stands for the best that is on offer."""
    source: str | None = None
    """How the answer was obtained. Set once `response.md` is saved."""
    warnings: tuple[str, ...] = ()
    asks_back: bool = False
    """The answer is a question to the user."""
    cost_usd: float | None = None
    lifecycle_events: tuple[LifecycleEvent, ...] = ()

    # What one status adds, as a job in any other status shows it.
    @property
    def needs(self) -> Need | None:
        return None

    @property
    def completed_at(self) -> datetime | None:
        return None

    @property
    def error(self) -> str | None:
        return None

    @property
    def error_code(self) -> str | None:
        return None

    @property
    def artifact_names(self) -> tuple[str, ...]:
        return ()

    @property
    def artifact_failure_count(self) -> int:
        return 0

    @property
    def project(self) -> Path:
        return Path(self.project_id)

    @property
    def short_id(self) -> str:
        return self.id[:8]

    @property
    def group_id(self) -> str:
        """Shared by the jobs that put one question to several models."""
        return self.first_of_group or self.id

    @property
    def is_on_site(self) -> bool:
        """Whether it goes through the browser, to a site that keeps the conversation."""
        return self.selection.descriptor.site is not None

    @property
    def has_ended(self) -> bool:
        return isinstance(self, EndedJob)

    @property
    def has_come_to_nothing(self) -> bool:
        return self.status in ("failed", "cancelled")

    @property
    def is_settled(self) -> bool:
        """Ended or paused: there is nothing to wait for."""
        return self.has_ended or self.status == "paused"

    @property
    def is_runnable(self) -> bool:
        """Whether it needs a worker."""
        return not self.is_settled or bool(self.needs and self.needs.wake_at)

    @property
    def may_be_sent(self) -> bool:
        return self.delivery.state != "not_sent"

    @property
    def unsent(self) -> Delivery:
        """The delivery as it was before any attempt to send."""
        if self.thread_id == self.id:
            return Delivery()
        return Delivery("not_sent", self.delivery.conversation_id, self.delivery.chat_url)

    def changed(self, **changes: Any) -> "Job":
        return structs.replace(self, **changes)

    def moved(self, status: Status, message: str, *, phase: str = "", **changes: Any) -> "Job":
        """This job in another status or phase. `changes` hold the data of the new status."""
        if status not in MOVES[self.status]:
            raise OracleError(
                "job_state_conflict",
                f"Job {self.short_id} is {self.status}, so it cannot become {status}.",
                f"See `oracle-tui status {self.short_id}`.",
            )
        event = LifecycleEvent(at=now(), status=status, phase=phase or status, message=message)
        state = STATES[status]
        carried = self.__struct_fields__ if status == self.status else Job.__struct_fields__
        fields: dict[str, Any] = {name: getattr(self, name) for name in carried}
        fields |= {
            "phase": event.phase,
            "attempt": self.attempt + 1 if self.has_ended else self.attempt,
            "submitted_at": self.submitted_at or (event.at if status == "waiting" else None),
            "lifecycle_events": (*self.lifecycle_events, event)[-EVENTS_KEPT:],
        }
        if issubclass(state, EndedJob):
            fields["completed_at"] = event.at
        return state(**fields | changes)

    def delivered(self, delivery: Delivery) -> "Job":
        """Record progress in sending. A question that the site accepted stays accepted."""
        if self.delivery.state == "accepted" and delivery.state != "accepted":
            raise OracleError("job_state_conflict", f"Job {self.short_id} was already sent.")
        return self.changed(delivery=delivery)


class QueuedJob(Job, frozen=True, kw_only=True, tag="queued"):
    status = "queued"


class RunningJob(Job, frozen=True, kw_only=True, tag="waiting"):
    status = "waiting"
    recoveries: int = 0
    """How often a worker has died on it since it left the queue."""


class PausedJob(Job, frozen=True, kw_only=True, tag="paused"):
    status = "paused"
    needs: Need


class EndedJob(Job, frozen=True, kw_only=True):
    completed_at: Moment


class CompleteJob(EndedJob, frozen=True, kw_only=True, tag="complete"):
    status = "complete"
    artifact_names: tuple[str, ...] = ()
    artifact_failure_count: int = 0


class FailedJob(EndedJob, frozen=True, kw_only=True, tag="failed"):
    status = "failed"
    error: str
    error_code: str


class CancelledJob(EndedJob, frozen=True, kw_only=True, tag="cancelled"):
    status = "cancelled"


AnyJob = QueuedJob | RunningJob | PausedJob | CompleteJob | FailedJob | CancelledJob
STATES: dict[Status, type[Job]] = {state.status: state for state in get_args(AnyJob)}
