"""Chromium through Playwright, with no knowledge of any site. Start at `chromium`, then `tab`."""
