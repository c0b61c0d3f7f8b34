"""One of pi's models as the oracle. pi holds the credentials, and counts the spending."""

from oracle_tui.advisor.budget import Price
from oracle_tui.advisor.oracle import Model, Prompt, Reply
from oracle_tui.config import ThinkingLevel
from oracle_tui.config_files import user_config_path
from oracle_tui.pi import primitives
from oracle_tui.pi.messages import user_message
from oracle_tui.pi.primitives import Pi

# Some providers spend these on top of `maxTokens`, so they come out of the allowance first.
# pi has no budget of its own for the levels above `high`.
THINKING_TOKENS = {"off": 0, "minimal": 1024, "low": 2048, "medium": 8192, "high": 16_384}
USUAL_LEVELS = ("medium", "low")


def how_to_choose() -> str:
    return (
        "Choose the advisor's with `/oracle-advisor model PROVIDER/ID`, in the window's Advisor "
        f"tab, or as advisor.model in {user_config_path()}."
    )


def price_of(model: primitives.PiModel) -> Price:
    return Price(model.cost.get("input", 0), model.cost.get("output", 0))


def as_oracle_model(
    pi: Pi, model: primitives.PiModel, chosen: ThinkingLevel | None, *, counts_usage: bool
) -> Model:
    chosen = chosen if model.reasoning else "off"

    async def infer(prompt: Prompt) -> Reply:
        longest = model.max_tokens or prompt.max_tokens
        allowance = prompt.max_tokens if chosen else min(prompt.max_tokens, longest)
        level = _level_within(allowance, chosen)
        reply_tokens = min(allowance - _tokens_for(level), longest)
        options = {"maxTokens": reply_tokens, "thinkingBudgets": THINKING_TOKENS}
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

    window = model.context_window or Model.context_tokens
    # Twice, since other providers think inside `maxTokens`, which must then have room for it too.
    return Model(model.name, infer, price_of(model), window, 2 * _tokens_for(chosen or "off"))


def _level_within(allowance: int, chosen: ThinkingLevel | None) -> str:
    """The chosen level, or a lower one if the cap on cost leaves too little for the reply."""
    levels = [chosen, *USUAL_LEVELS] if chosen else USUAL_LEVELS
    return next((level for level in levels if _tokens_for(level) < allowance / 2), "off")


def _tokens_for(level: str) -> int:
    return THINKING_TOKENS.get(level, THINKING_TOKENS["high"])
