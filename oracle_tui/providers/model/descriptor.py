"""The names, options and limits of the provider that asks one of pi's models."""

from typing import get_args

from oracle_tui.config import ThinkingLevel
from oracle_tui.errors import OracleError
from oracle_tui.providers.descriptor import Option, OptionValue, Provider


def _check_name(model: str) -> None:
    if "/" not in model.strip("/"):
        raise OracleError(
            "invalid_model",
            f"{model!r} is not a PROVIDER/ID." if model else "No model was named.",
            "Name one of `pi --list-models` as PROVIDER/ID.",
        )


PROVIDER = Provider(
    id="model",
    name="pi model",
    choice=Option(
        "model",
        "one of `pi --list-models`",
        placeholder="PROVIDER/ID",
        setting="model",
        check=_check_name,
        is_user_only=True,
    ),
    options=(
        Option(
            "thinking",
            "how hard it thinks; high by default",
            tuple(map(OptionValue, get_args(ThinkingLevel))),
            placeholder="LEVEL",
            setting="thinking",
            is_user_only=True,
        ),
    ),
    runner="oracle_tui.providers.model.runner:ModelRunner",
    estimator="oracle_tui.providers.model.runner:estimate",
    jobs_at_a_time=4,  # Each runs a pi process.
    is_billed=True,
)
