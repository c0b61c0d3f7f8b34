"""Moves a slider stop by stop, since each stop shows its name only when it is reached."""

from collections.abc import Awaitable, Callable

from oracle_tui.providers.browser import tab as tabs
from oracle_tui.providers.browser.elements import Slider
from oracle_tui.providers.browser.tab import Element, Missing, Tab
from oracle_tui.providers.sending import menus
from oracle_tui.providers.sending.choosers import slider_label

MOST_STEPS = 12
KEYS = (("ArrowLeft", "ArrowRight"), ("ArrowRight", "ArrowLeft"), ("ArrowDown", "ArrowUp"))
_PRESS_TRACK = """(page, { key, across }) => {
  const thumb = page.element(key);
  const track = page.ancestors(thumb).find((it) => it.offsetWidth > 60);
  if (track) page.press(track, Math.min(Math.max(across, 0.02), 0.98));
}"""


class SliderWalk:
    def __init__(
        self, tab: Tab, element: Element, reopen: Callable[[], Awaitable[Element | None]]
    ) -> None:
        """`reopen` gives the slider again after its menu has closed by itself."""
        self._tab = tab
        self._element = element
        self._reopen = reopen
        self._way = 0
        self._is_mirrored = False
        self.start = self._slider.value
        self.labels = {self.start: slider_label(element)}
        """The name of each value seen so far. It is empty where the page gave none of its own."""

    @property
    def label(self) -> str:
        return self.labels[self._slider.value]

    @property
    def has_locked_stop(self) -> bool:
        return self._slider.first_locked is not None

    async def seek(self, is_wanted: Callable[[str], bool], *, upwards: bool) -> bool:
        """Go to one end and then to the other, until a stop has the wanted name."""
        for direction in (1, -1) if upwards else (-1, 1):
            for _ in range(MOST_STEPS):
                if is_wanted(self.label) or not await self._step(direction):
                    break
        if len(self.labels) == 1 and self._top > self._slider.low and not is_wanted(self.label):
            raise Missing("picker", "has a slider that did not move")
        return is_wanted(self.label)

    async def go_to(self, value: float) -> None:
        for _ in range(MOST_STEPS):
            now = self._slider.value
            if now == value or not await self._step(1 if value > now else -1):
                return

    @property
    def _slider(self) -> Slider:
        assert self._element.slider
        return self._element.slider

    @property
    def _ways(self) -> list[int]:
        """Indexes into `KEYS`, and then a press on the track."""
        orientation = self._element.attributes.get("aria-orientation")
        is_upright = self._element.role == "spinbutton" or orientation == "vertical"
        return [2, 0, 3] if is_upright else [0, 1, 3, 2]

    @property
    def _top(self) -> float:
        """A locked stop would open an offer."""
        locked = self._slider.first_locked
        return self._slider.high if locked is None else self._slider.low + locked - 1

    async def _step(self, direction: int) -> bool:
        """Whether it moved. Until it first has, each way of moving it is tried."""
        start, label = self._slider.value, slider_label(self._element)
        if start >= self._top if direction > 0 else start <= self._slider.low:
            return False
        for way in [self._way] if len(self.labels) > 1 else self._ways:
            await self._nudge(way, direction)
            await self._follow(lambda it: it.value != start, tabs.REACTION_SECONDS)
            if self._slider.value != start:
                self._way = way
                break
        else:
            return False
        self._is_mirrored ^= (self._slider.value - start) * direction < 0
        # The name can lag behind the value.
        await self._follow(lambda _: slider_label(self._element) != label, 3 * tabs.MOMENT_SECONDS)
        own = slider_label(self._element)
        self.labels.setdefault(self._slider.value, "" if own == label else own)
        return True

    async def _nudge(self, way: int, direction: int) -> None:
        if way < len(KEYS):
            await self._tab.type_key(self._element, KEYS[way][(direction > 0) != self._is_mirrored])
            return
        slider = self._slider
        across = (slider.value + direction - slider.low) / (slider.high - slider.low)
        await self._tab.run(_PRESS_TRACK, {"key": self._element.key, "across": across})

    async def _follow(self, holds: Callable[[Slider], bool], seconds: float) -> None:
        def take(now: list[Element]) -> bool:
            found = menus.find_again(self._element, [it for it in now if it.slider])
            self._element = found or self._element
            return not found or holds(self._slider)

        if holds(self._slider):
            return
        if not any(it.slider for it in await menus.wait_until(self._tab, take, seconds)):
            self._element = await self._reopen() or self._element
