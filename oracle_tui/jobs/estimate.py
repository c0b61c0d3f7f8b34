"""Working out, with nothing sent, what fits each paid model of a question and what it costs."""

import asyncio
from collections.abc import Sequence
from pathlib import Path
from pkgutil import resolve_name

from oracle_tui.jobs.contents import JobContents, plan_contents
from oracle_tui.jobs.council import resolve_members
from oracle_tui.jobs.question import Question, ResolvedQuestion
from oracle_tui.jobs.store import JobStore
from oracle_tui.jobs.submit import pack_limit
from oracle_tui.locations import prompt_text
from oracle_tui.pack.manifest import Manifest
from oracle_tui.providers.estimate import Estimate, Estimator, Material
from oracle_tui.temporary import temporary_folder


async def estimate_question(question: Question) -> list[Estimate]:
    """One for each model that is asked. If only sites are, nothing is packed."""
    members = await asyncio.to_thread(resolve_members, question, JobStore())
    if not any(member.selection.descriptor.estimator for member in members):
        return []
    contents = await asyncio.to_thread(plan_contents, members[0])
    with temporary_folder() as scratch:
        archive = scratch / f"context.{members[0].archive_format}"
        limit = pack_limit(members)
        manifest = await asyncio.to_thread(contents.write, archive, limit, lambda *_: None)
        return await estimate_packed(members, contents, archive, manifest)


async def estimate_packed(
    members: Sequence[ResolvedQuestion], contents: JobContents, archive: Path, manifest: Manifest
) -> list[Estimate]:
    estimates = []
    for member in members:
        if not (name := member.selection.descriptor.estimator):
            continue
        project, parent = member.question.project, member.parent
        material = Material(
            project=project,
            prompt=contents.prompt,
            message=f"{contents.prompt}\n\n{prompt_text('job/answer-style')}",
            earlier_turns=JobStore().turns(project, parent.thread_id) if parent else (),
            pack=archive if contents.plan else None,
            manifest=manifest,
            attachments={file.name: file.content for file in contents.attached},
        )
        estimator: Estimator = resolve_name(name)
        estimates.append(await estimator(member.selection.requested, material))
    return estimates
