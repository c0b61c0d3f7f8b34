"""The Jobs tab. Start at `tab`; `inbox` holds its data, and `commands` does what its keys ask."""
