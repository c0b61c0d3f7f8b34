"""Grok's API on the stand-in. Start at the routes in `site`."""
