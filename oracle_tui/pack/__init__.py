"""Turns a project into an archive that is safe to upload.

Start at `plan.plan_pack`, which chooses the files by asking git. `archive.write_pack` then writes
them with their secrets replaced, adds the `readme` and the `diff`, and returns a `Manifest`.
"""
