"""Turns a project into an archive or a Markdown text that is safe to upload.

Start at `plan.plan_pack`. It has git list the project (`inventory`), sorts each path in or out
(`screening`) and keeps what the user chose (`scope`, `narrowing`); `budget` can cut that down to
the best of the `ranking`. `archive.write_pack` then writes the files with their secrets replaced,
adds the `readme` and the `diff`, and returns a `Manifest`. `attachments` go beside the pack, and
`bans` says whether anything may go at all.
"""
