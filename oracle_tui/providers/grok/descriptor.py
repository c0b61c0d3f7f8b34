"""Grok's names, address, options and limits."""

from oracle_tui.providers.descriptor import Option, OptionValue, Provider, Website

HEAVY = OptionValue("heavy", "Heavy", aliases=("grok heavy",))

PROVIDER = Provider(
    id="grok",
    name="Grok",
    aliases=("xai", "x ai"),
    site=Website("https://grok.com/", "grokUrl"),
    choice=Option("mode", "the model", (HEAVY,), default="heavy", setting="grokMode"),
    jobs_at_a_time=1,  # How many it takes side by side is unknown.
    archive_format="tar.gz",  # Its sandbox can lack zstd.
    archive_limit_mib=200,
)
