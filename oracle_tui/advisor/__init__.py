"""A strong model beside any async work: ask it, let it check in, let it stop a runaway.

The work describes itself through a `Run`, and an `Oracle` is a model with a budget.
`python -m oracle_tui.advisor.example` shows each pattern, and needs no account.
"""

from oracle_tui.advisor.budget import Budget, Price
from oracle_tui.advisor.oracle import Model, Oracle, Prompt, Reply
from oracle_tui.advisor.patterns import (
    coder_with_oracle,
    consult_oracle,
    with_oracle,
    with_oracle_checkpoints,
)
from oracle_tui.advisor.race import Decision, Stopped, race_with_oracle
from oracle_tui.advisor.run import Run
from oracle_tui.advisor.steps import Edit, Step
from oracle_tui.advisor.trail import Event

__all__ = [
    "Budget",
    "Decision",
    "Edit",
    "Event",
    "Model",
    "Oracle",
    "Price",
    "Prompt",
    "Reply",
    "Run",
    "Step",
    "Stopped",
    "coder_with_oracle",
    "consult_oracle",
    "race_with_oracle",
    "with_oracle",
    "with_oracle_checkpoints",
]
