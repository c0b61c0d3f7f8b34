"""A page's elements, as `controls.js` and `meaning.js` describe them."""

from typing import Literal

from msgspec import Struct


class Slider(Struct, frozen=True):
    low: float
    high: float
    value: float
    label: str
    """What the page says of the value."""
    first_locked: int | None = None
    """The index of the first stop that would open an offer."""


class SelectOption(Struct, frozen=True):
    title: str
    enabled: bool
    chosen: bool


class Remembered(Struct, frozen=True):
    """A control that has done its work before."""

    mark: str
    text: str = ""


class Element(Struct, frozen=True):
    """One element at one moment. Only those that may be pressed have more than the first three."""

    text: str = ""
    attributes: dict[str, str] = {}
    enabled: bool = True
    key: int = 0
    """Stands for it while it stays in the page."""
    mark: str = ""
    """The same after a load of the page, whatever its classes and ids."""
    role: str = ""
    name: str = ""
    title: str = ""
    """The first line of its text."""
    hints: str = ""
    """The words in its ids and its icon's markup."""
    look: str = ""
    """Changes when it is painted otherwise."""
    chosen: bool | None = None
    opens: bool = False
    """It says that it opens a menu."""
    is_open: bool = False
    is_new: bool = False
    """It has come up since the last `noteShown`."""
    is_filled: bool = False
    is_modal: bool = False
    asks: bool = False
    """It holds a field to fill in."""
    place: Literal["composer", "chip", "dialog", "aside", "page"] = "page"
    group: int = 0
    from_corner: int = 0
    """Pixels from the last corner of its dialog, or else of the composer."""
    accept: str = ""
    slider: Slider | None = None
    options: tuple[SelectOption, ...] = ()

    @property
    def label(self) -> str:
        return self.attributes.get("aria-label") or self.text

    @property
    def remembered(self) -> Remembered:
        return Remembered(self.mark, self.text)


Snapshot = dict[str, list[Element]]
"""The matches of each control, at one moment."""
