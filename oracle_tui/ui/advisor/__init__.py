"""The Advisor tab. Start at `tab`."""
