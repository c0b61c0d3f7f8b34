"""What the oracle is shown of a run: bounded however long the run is, and free of secrets."""

from oracle_tui.advisor.excerpts import excerpt
from oracle_tui.advisor.run import Run

DIGEST_CHARACTERS = 24_000
DETAILED_STEPS = 6
RECALLED_NOTES = 5


def digest(run: Run, size: int = DIGEST_CHARACTERS) -> str:
    """The state, the latest notes, and as many recent steps as fit into `size` characters."""
    notes = [
        f"- ({note.state}) {excerpt(note.text, size // 50)}"
        for note in run.notes.in_state("used", "dismissed")[-RECALLED_NOTES:]
    ]
    sections = [
        _section("state", excerpt(run.state(), size // 3)),
        _section("your-earlier-notes", "\n".join(notes)),
    ]
    room = size - sum(map(len, sections)) - len(_section("trace", " "))
    steps: list[str] = []
    for age, step in enumerate(reversed(run.trace)):
        description = step.describe(size // (12 if age < DETAILED_STEPS else 60))
        room -= len(description) + 2
        if room < 0:
            break
        steps.append(description)
    return "".join([*sections, _section("trace", "\n\n".join(reversed(steps)))]).strip()


def _section(name: str, text: str) -> str:
    # The same length as the tag, which keeps quoted text from closing its section.
    text = text.replace(f"</{name}>", f"(/{name})")
    return f"<{name}>\n{text}\n</{name}>\n\n" if text else ""
