"""Which model a subagent runs on, and the images that it is shown."""

import re
from collections.abc import Sequence
from pathlib import Path

from oracle_tui.errors import OracleError
from oracle_tui.pi.primitives import Pi
from oracle_tui.workbench.folder import CONFIG, Workbench, display_path
from oracle_tui.workbench.settings import VISION_MODEL, Settings

# pi would attach any other file as text.
_IMAGE_START = re.compile(rb"\x89PNG|\xff\xd8\xff|GIF8|RIFF....WEBP", re.DOTALL)
MOST_IMAGES = 10


def image_paths(project: Path, names: Sequence[str]) -> list[Path]:
    if len(names) > MOST_IMAGES:
        raise OracleError("invalid_arguments", f"A task takes at most {MOST_IMAGES} images.")
    paths = [project / Path(name.removeprefix("@")).expanduser() for name in names]
    for path in paths:
        if not (path.is_file() and _is_image(path)):
            raise OracleError(
                "image_invalid",
                f"{path} is not a PNG, JPEG, GIF or WebP file.",
                "Give its path from the project's root, or in full.",
            )
    return paths


async def model_options(bench: Workbench, pi: Pi, *, sees_images: bool) -> list[str]:
    """pi's options for the session's model, or for the vision model where there are images."""
    if not sees_images:
        state = await pi.state()
        return ["--model", state.model, "--thinking", state.thinking_level] if state.model else []
    # pi itself would send a mistyped id as it is, and drop images that a model cannot take.
    with_vision = [model.name for model in await pi.models() if "image" in model.input]
    wanted = Settings(bench).vision_model or (await pi.state()).model or "The session's model"
    if name := next((name for name in with_vision if name.lower() == wanted.lower()), None):
        return ["--model", name]
    examples = f", such as {', '.join(with_vision[:3])}" if with_vision else ""
    raise OracleError(
        "vision_model_missing",
        f"{wanted} is not among pi's models that take images.",
        f"Set {VISION_MODEL} in {display_path(CONFIG)} to one that does{examples}.",
    )


def _is_image(path: Path) -> bool:
    with path.open("rb") as file:
        return bool(_IMAGE_START.match(file.read(12)))
