"""One of pi's models as the oracle. pi holds the credentials, and counts the spending."""

from oracle_tui.advisor.budget import Price
from oracle_tui.advisor.oracle import Model, Prompt, Reply
from oracle_tui.config_files import user_config_path
from oracle_tui.pi import primitives
from oracle_tui.pi.messages import user_message
from oracle_tui.pi.primitives import Pi

# Some providers spend these on top of `maxTokens`, so they come out of the allowance first.
THINKING_TOKENS = {"medium": 8192, "low": 2048}
NO_THINKING = ("off", 0)


def how_to_choose() -> str:
    return (
        "Choose the advisor's with `/oracle-advisor model PROVIDER/ID`, in the window's Advisor "
        f"tab, or as advisor.model in {user_config_path()}."
    )


def price_of(model: primitives.PiModel) -> Price:
    return Price(model.cost.get("input", 0), model.cost.get("output", 0))


def as_oracle_model(pi: Pi, model: primitives.PiModel, *, counts_usage: bool) -> Model:
    async def infer(prompt: Prompt) -> Reply:
        allowance = min(prompt.max_tokens, model.max_tokens or prompt.max_tokens)
        level, thinking = _thinking_within(allowance) if model.reasoning else NO_THINKING
        options = {"maxTokens": allowance - thinking, "thinkingBudgets": THINKING_TOKENS}
        reply = await pi.complete(
            model.name,
            prompt.system,
            await pi.rewrite_context([user_message(prompt.text)]),
            thinking_level=level,
            options=options | {"cacheRetention": "none"},  # No digest is ever sent twice.
        )
        if counts_usage and reply.message["usage"]["totalTokens"]:
            await pi.append_usage("advisor", reply.message)
        is_cut_off = reply.text and reply.message["stopReason"] == "length"
        text = f"{reply.text}\n\n[Cut off at the length limit.]" if is_cut_off else reply.text
        return Reply(text, reply.cost_usd, reply.error or "")

    return Model(model.name, infer, price_of(model), model.context_window or Model.context_tokens)


def _thinking_within(allowance: int) -> tuple[str, int]:
    """The highest level, with its tokens, that leaves over half of the allowance for the reply."""
    for level, tokens in THINKING_TOKENS.items():
        if tokens < allowance / 2:
            return level, tokens
    return NO_THINKING
