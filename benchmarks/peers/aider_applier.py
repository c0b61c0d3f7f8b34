"""Run by aider's own Python: applies each answer on stdin with the coder for its format.

No model is called and nothing is looked up on the network.
"""

import json
import os
import sys
import tempfile
import time
from contextlib import redirect_stdout, suppress
from pathlib import Path

os.environ["LITELLM_LOCAL_MODEL_COST_MAP"] = "True"

from aider import coders
from aider.io import InputOutput


def coder_for(answer, folder, paths):
    if "<<<<<<< SEARCH" in answer:
        kind = coders.EditBlockCoder
    elif "*** Begin Patch" in answer:
        kind = coders.PatchCoder
    elif "```diff" in answer or answer.startswith("diff --git"):
        kind = coders.UnifiedDiffCoder
    else:
        kind = coders.WholeFileCoder
    coder = kind.__new__(kind)  # Its constructor would want a model.
    coder.io = InputOutput(pretty=False, yes=True, fancy_input=False)
    coder.root, coder.repo, coder.abs_root_path_cache = str(folder), None, {}
    coder.abs_fnames = {str(folder / path) for path in paths}
    coder.fence, coder.shell_commands, coder.multi_response_content = ("```", "```"), [], ""
    is_bare = answer.startswith("diff --git")
    coder.partial_response_content = f"```diff\n{answer}```\n" if is_bare else answer
    return coder


def applied(case):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name).resolve()
        for path, text in case["files"].items():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_text(text)
        coder, edits = coder_for(case["answer"], folder, case["files"]), []
        start = time.process_time()
        with suppress(Exception):
            edits = coder.get_edits()
        for edit in edits:  # One by one, so that a failure costs only its own edit.
            with suppress(Exception):
                target = (folder / edit[0].removeprefix("b/")).resolve()
                if folder in target.parents and not getattr(edit[1], "move_path", None):
                    target.parent.mkdir(parents=True, exist_ok=True)
                    if not isinstance(coder, coders.PatchCoder):
                        target.touch()
                    coder.apply_edits([(str(target), *edit[1:])])
        seconds = time.process_time() - start
        files = (path for path in folder.rglob("*") if path.is_file())
        texts = {str(path.relative_to(folder)): path.read_text() for path in files}
        return {"files": texts, "seconds": seconds}


with redirect_stdout(sys.stderr):
    results = [applied(case) for case in json.load(sys.stdin)]
json.dump(results, sys.stdout)
