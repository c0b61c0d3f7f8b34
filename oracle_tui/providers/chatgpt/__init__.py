"""All that is particular to chatgpt.com. Start at `site`; its selectors are in `site.toml`."""
