"""Reads a sign-in from a local browser or a cookie file. Start at `sources`."""
