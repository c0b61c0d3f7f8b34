"""ChatGPT's names, address, options and limits."""

from oracle_tui.providers.descriptor import Option, OptionValue, Provider, Website

# pi-oracle's eight presets, each with the tier that today's model picker has for it.
PRESETS = (
    OptionValue("pro_standard", "Pro - Standard", "Pro"),
    OptionValue("pro_extended", "Pro - Extended", "Pro", effort="extended"),
    OptionValue("thinking_light", "Thinking - Light", "Medium"),
    OptionValue("thinking_standard", "Thinking - Standard", "Medium"),
    OptionValue("thinking_extended", "Thinking - Extended", "High"),
    OptionValue("thinking_heavy", "Thinking - Heavy", "Extra High"),
    OptionValue("instant", "Instant", "Instant"),
    OptionValue("instant_auto_switch", "Instant - Auto-switch to Thinking Enabled", "Instant"),
)
TOOLS = (
    # It is not known whether deep research opens an archive.
    OptionValue("research", "Deep research", needs_text=True),
    OptionValue("search", "Web search"),
)

PROVIDER = Provider(
    id="chatgpt",
    name="ChatGPT",
    aliases=("chat gpt", "openai"),
    site=Website("https://chatgpt.com/", "chatUrl", former_hosts=("chat.openai.com",)),
    choice=Option("preset", "the model", PRESETS, default="pro_extended", setting="preset"),
    options=(
        Option("tool", "deep research or web search", TOOLS, is_for_one_answer=True),
        Option(
            "chatProject",
            "the project on the site that gets the chat",
            setting="chatProject",
            is_for_new_threads=True,
            is_user_only=True,
        ),
    ),
)
