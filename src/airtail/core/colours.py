"""The colours that all figures share."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

# Okabe and Ito's palette, which stays distinct under colour blindness.
BLUE, ORANGE, GREEN, RED = "#0072B2", "#E69F00", "#009E73", "#D55E00"
PURPLE, SKY, GREY = "#CC79A7", "#56B4E9", "#777777"
BLACK, WHITE = "#000000", "#FFFFFF"
COLOURS = (BLUE, RED, GREEN, ORANGE, PURPLE, SKY, GREY)

# Viridis, and ColorBrewer's ramps.
VIRIDIS = ("#440154", "#472D7B", "#3B528B", "#2C728E", "#21918C", "#28AE80", "#5EC962", "#ADDC30", "#FDE725")
HEAT = ("#FFFFCC", "#FFEDA0", "#FED976", "#FEB24C", "#FD8D3C", "#FC4E2A", "#E31A1C", "#BD0026", "#800026")
BLUES = ("#F7FBFF", "#C6DBEF", "#6BAED6", "#2171B5", "#08306B")
ORANGES = ("#FFF5EB", "#FDD0A2", "#FD8D3C", "#E6550D")
RED_TO_BLUE = ("#B2182B", "#EF8A62", "#FDDBC7", "#F7F7F7", "#D1E5F0", "#67A9CF", "#2166AC")


@dataclass(frozen=True)
class Shades:
    """Colours evenly spaced from `low` to `high`, and blended between. A value beyond has the end's."""

    colours: Sequence[str]
    low: float
    high: float
    label: str = ""

    def __post_init__(self) -> None:
        for end in ("low", "high"):  # the page's JSON takes none of NumPy's other numbers
            object.__setattr__(self, end, float(getattr(self, end)))

    @classmethod
    def numbered(cls, colours: Sequence[str]) -> Shades:
        """The colours of the codes 0, 1, 2 and so on."""
        return cls(colours, 0, len(colours) - 1)

    def of(self, values: Any) -> list[str]:
        """The colour of each value, which must not be missing."""
        stops = np.linspace(self.low, self.high, len(self.colours))
        channels = np.array([list(bytes.fromhex(colour[1:])) for colour in self.colours]).T
        blended = np.column_stack([np.interp(values, stops, channel) for channel in channels])
        return [f"#{colour.tobytes().hex()}" for colour in blended.round().astype(np.uint8)]
