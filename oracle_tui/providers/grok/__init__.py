"""All that is particular to grok.com. Start at `site`; its selectors are in `site.toml`."""
