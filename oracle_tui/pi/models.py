"""Finding one of pi's models by the name that a person gave."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from oracle_tui.errors import OracleError
from oracle_tui.pi.helper import headless_pi
from oracle_tui.pi.primitives import Pi, PiModel

LISTED_MODELS = 8


async def find_model(pi: Pi, name: str, next_step: str) -> PiModel:
    """pi would send a mistyped id to the provider, so the name is checked against its list."""
    available = most_expensive_first(await pi.models())
    wanted = name.strip().casefold()
    exact = [model for model in available if model.name.casefold() == wanted]
    by_id = [model for model in available if model.name.casefold().endswith(f"/{wanted}")]
    if len(found := exact or by_id) == 1:
        return found[0]
    names = [model.name for model in by_id or available][:LISTED_MODELS]
    raise OracleError(
        "model_not_found" if name else "model_not_set",
        f"{name!r} does not name one of pi's models." if name else "No model is set.",
        f"{next_step} pi has {', '.join(names) or 'no model with credentials'}.",
        allowedValues=names,
    )


def most_expensive_first(models: list[PiModel]) -> list[PiModel]:
    """Price is the only sign of strength that pi gives."""
    return sorted(models, key=lambda model: -model.cost.get("output", 0))


@asynccontextmanager
async def pi_with_model(
    project: Path, name: str, next_step: str
) -> AsyncIterator[tuple[Pi, PiModel]]:
    """A headless pi. Other extensions have side effects, so they load only for their model."""
    for extensions in (False, True):
        async with headless_pi(project, extensions=extensions) as peer:
            pi = Pi(peer)
            try:
                model = await find_model(pi, name, next_step)
            except OracleError:
                if extensions or not name:
                    raise
                continue
            yield pi, model
            return
