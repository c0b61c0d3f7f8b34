"""The top of the tab: the mode, the model, and the spending against its caps."""

from textual.content import Content
from textual.reactive import reactive
from textual.widget import Widget

from oracle_tui.advisor.budget import Budget
from oracle_tui.advisor.live.status import Status
from oracle_tui.text import dollars
from oracle_tui.ui.themes import FAINT, MUTED
from oracle_tui.ui.widgets.labels import dotted, hint, label, spread

GAUGE_CELLS = 8
WARNING_SHARE = 0.8


class Meter(Widget):
    status: reactive[Status | None] = reactive(None, layout=True)
    """None while no pi is attached."""

    def __init__(self, model_key: str) -> None:
        super().__init__(classes="pane")
        self._model_key = model_key
        self.border_title = label("Advisor")

    def render(self) -> Content:
        if not (status := self.status):
            return label("No pi is attached. Start pi in this project to use the advisor.", MUTED)
        mode = label(status.mode, MUTED if status.mode == "off" else "bold $text-success")
        model = status.model or hint(f"no model: `{self._model_key}` picks one", "$text-warning")
        settings = dotted(mode, "coding" if status.is_coding else None, model)
        spending, width = _spending(status.budget), self.content_size.width
        fits = settings.cell_length + spending.cell_length < width
        lines = [spread(settings, spending, width)] if fits else [settings, spending]
        if status.condition == "broken":
            lines.append(label(f"✗ Broken: {status.fault}", "$text-error"))
        elif status.condition == "cap reached":
            lines.append(label(f"! {status.fault}", "$text-warning"))
        return Content("\n").join(lines)

    def on_resize(self) -> None:
        self.refresh(layout=True)


def _spending(budget: Budget) -> Content:
    calls = f" {budget.calls}/{budget.max_calls} calls   "
    cost = f" {dollars(budget.cost_usd)} of {dollars(budget.max_cost_usd)}"
    return Content.assemble(
        _gauge(budget.calls, budget.max_calls),
        calls,
        _gauge(budget.cost_usd, budget.max_cost_usd),
        cost,
    )


def _gauge(spent: float, cap: float) -> Content:
    share = min(1, spent / cap) if cap else 1
    cells = max(round(share * GAUGE_CELLS), 1 if spent else 0)
    style = "$text-warning" if share >= WARNING_SHARE else "$text-primary"
    return label("━" * cells, style) + label("━" * (GAUGE_CELLS - cells), FAINT)
