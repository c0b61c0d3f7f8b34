"""What must hold before an agent's question is sent, with pi-oracle's code for each fault."""

import os
from functools import wraps
from typing import Any

from oracle_tui.errors import OracleError
from oracle_tui.jobs.store import JobStore
from oracle_tui.pi.primitives import State
from oracle_tui.providers import sign_ins
from oracle_tui.providers.catalog import PROVIDERS
from oracle_tui.tools.declare import Context, Result, RunTool

# pi-oracle has a code for each of these, and `<tool>_failed` for all the rest.
KNOWN_CODES = (
    *("persisted_session_", "oracle_", "auth_seed_", "browser_executable_", "jobs_dir_"),
    *("archive_input_", "attachment_", "archive_too_large", "follow_up_job_", "job_not_found"),
    *("invalid_preset", "invalid_chatgpt_"),
)


def persisted_session(context: Context) -> State | None:
    """pi's session, to which the answer will go. None outside pi."""
    session = context.session
    if session and not session.session_file:
        raise OracleError(
            "persisted_session_required",
            "Oracle requires a persisted pi session, to wake when the answer is there.",
            "Start pi without --no-session.",
        )
    return session


def check_files(files: list[str], *, required: bool) -> None:
    """An agent uploads the whole project only by saying exactly that."""
    advice = 'Name files or folders, or exactly "." for the whole project.'
    if required and not files:
        raise OracleError("archive_input_required", "No files were named.", advice)
    for path in files:
        if path != "." and path.strip() and os.path.normpath(path.strip()) == ".":
            raise OracleError(
                "archive_input_whole_repo_sentinel_invalid",
                f"{path!r} is not how the whole project is named.",
                advice,
                rejectedValue=path,
            )


def check_sign_in(provider: str, context: Context) -> None:
    sign_in, name = sign_ins.load(provider, context.config), PROVIDERS[provider].name
    how = f"`{'/oracle-auth' if context.pi else 'oracle-tui auth'} {provider} --login`"
    if sign_in is None:
        raise OracleError("auth_seed_profile_missing", f"{name} is not signed in.", f"Run {how}.")
    if not sign_in.works:
        raise OracleError(
            "auth_seed_profile_unauthenticated", f"The {name} sign-in has expired.", f"Run {how}."
        )


def check_writable(store: JobStore) -> None:
    nearest = next(path for path in (store.root, *store.root.parents) if path.exists())
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        raise OracleError(
            "jobs_dir_unwritable",
            f"Jobs cannot be saved in {store.root}.",
            "Make it writable, or set PI_ORACLE_JOBS_DIR to another folder.",
        )


def known_error(error: OracleError, tool_name: str) -> OracleError:
    if error.code.startswith(KNOWN_CODES):
        return error
    details = {"reason": error.code, **error.details}
    return OracleError(f"{tool_name}_failed", error.message, error.next_step, **details)


def with_known_codes(run: RunTool) -> RunTool:
    @wraps(run)
    async def translated(context: Context, params: Any) -> Result:
        try:
            return await run(context, params)
        except OracleError as error:
            return Result.failure(known_error(error, run.__name__))

    return translated
