"""The patterns applied to pi's own agent. Start at `advisor.Advisor`, one for each session."""
