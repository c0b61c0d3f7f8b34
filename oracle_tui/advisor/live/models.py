"""One of pi's models as the oracle. pi holds the credentials, and counts the spending."""

from oracle_tui.advisor.budget import Price
from oracle_tui.advisor.oracle import Model, Prompt, Reply
from oracle_tui.config_files import user_config_path
from oracle_tui.errors import OracleError
from oracle_tui.pi import primitives
from oracle_tui.pi.primitives import Pi, user_message

# Some providers spend these on top of `maxTokens`, so they come out of the allowance first.
THINKING_TOKENS = {"medium": 8192, "low": 2048}
LISTED_MODELS = 8


async def find_model(pi: Pi, name: str | None) -> primitives.Model:
    """pi would send a mistyped id to the provider, so the name is checked against its list."""
    available = await pi.models()
    wanted = (name or "").strip().casefold()
    exact = [model for model in available if model.name.casefold() == wanted]
    by_id = [model for model in available if model.name.casefold().endswith(f"/{wanted}")]
    if len(found := exact or by_id) == 1:
        return found[0]
    names = [model.name for model in by_id or dearest_first(available)][:LISTED_MODELS]
    raise OracleError(
        "model_not_found" if name else "advisor_model_missing",
        f"{name!r} does not name one of pi's models." if name else "No advisor model is set.",
        "Choose one with `/oracle-advisor model PROVIDER/ID`, in the window's Advisor tab, "
        f"or as advisor.model in {user_config_path()}. "
        f"pi has {', '.join(names) or 'no model yet'}.",
        allowedValues=names,
    )


def dearest_first(models: list[primitives.Model]) -> list[primitives.Model]:
    """Price is the only sign of strength that pi gives."""
    return sorted(models, key=lambda model: -price_of(model).output)


def price_of(model: primitives.Model) -> Price:
    return Price(model.cost.get("input", 0), model.cost.get("output", 0))


def as_oracle_model(pi: Pi, model: primitives.Model, *, counts_usage: bool) -> Model:
    async def infer(prompt: Prompt) -> Reply:
        allowance = min(prompt.max_tokens, model.max_tokens or prompt.max_tokens)
        fitting = [pair for pair in THINKING_TOKENS.items() if pair[1] < allowance / 2]
        level, thinking = fitting[0] if fitting and model.reasoning else ("off", 0)
        options = {"maxTokens": allowance - thinking, "thinkingBudgets": THINKING_TOKENS}
        reply = await pi.complete(
            model.name,
            prompt.system,
            [user_message(prompt.text)],
            thinking_level=level,
            options=options | {"cacheRetention": "none"},  # No digest is ever sent twice.
        )
        if counts_usage and reply.message["usage"]["totalTokens"]:
            await pi.append_usage("advisor", reply)
        is_cut_off = reply.text and reply.message["stopReason"] == "length"
        text = f"{reply.text}\n\n[Cut off at the length limit.]" if is_cut_off else reply.text
        return Reply(text, reply.cost_usd, reply.error or "")

    return Model(model.name, infer, price_of(model), model.context_window or Model.context_tokens)
