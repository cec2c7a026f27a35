"""A map's frame, and the names, arrows and scale on it."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from airtail.core.colours import BLACK
from airtail.core.plot import Area, Axis, Labels, Mark, Plot, ems, parted, segments, short
from airtail.numerics import Array
from airtail.observations.geography import unbroken

_MOST_NAMES = 40
_MOST_ON_A_PHONE = 115  # ems, of all names and their dots
#: In points, the widths of a map on a phone and on paper. Names that keep apart do so on any larger map.
_PHONE, _PAPER = 220, 340
_SIZE = 7.5  # points
_KM_A_DEGREE = 111.2  # of latitude
_SIDES = np.array([(0, 1), (0, -1), (1, 0), (-1, 0), (1, 1), (-1, 1), (1, -1), (-1, -1)])
_GAPS = (5, 12, 20, 30, 42, 56, 72, 90)  # points from the dot; beyond the first, a hairline leads to it


@dataclass(frozen=True)
class Atlas:
    """What all of a network's maps share. `point` is a point's size in each coordinate."""

    places: pd.DataFrame
    blank: Plot
    point: Array

    @classmethod
    def of(cls, centres: pd.DataFrame, order: pd.Index) -> Atlas:
        """The cities at their coordinates, or round a circle in this order if none has any."""
        places = centres[["lon", "lat"]].dropna()
        width, height = (
            (_PHONE, 4.2) if _fit_a_phone(places.index if len(places) else order) else (_PAPER, 5.6)
        )
        if places.empty:
            angle = np.linspace(0, 2 * np.pi, len(order), endpoint=False)
            places = pd.DataFrame({"lon": np.sin(angle), "lat": np.cos(angle)}, order)
            across, up = Axis("", (-1.8, 1.8), ticks={}), Axis("", (-1.4, 1.4), ticks={})
            blank = Plot([], across, up, height=height, aspect=1, framed=False)
            return cls(places, blank, np.full(2, 3.6 / width))
        places["lon"] = unbroken(places.lon)
        at = places.to_numpy()
        squeeze = np.array([np.cos(np.radians(at[:, 1].mean())), 1])
        middle, half = (at.max(0) + at.min(0)) / 2, np.ptp(at, axis=0) / 2
        size = max((half * squeeze).max(), 0.05)
        half = np.maximum(
            half + np.array([0.25, 0.14]) * size / squeeze, np.array([1.1, 0.7]) * size / squeeze
        )
        point = 2 * half[0] * squeeze[0] / squeeze / width
        (west, south), (east, north) = middle - half, middle + half
        # In a strip of its own, the scale can cover no city.
        scale = scale_bar(east - 4 * point[0], north + 6 * point[1], squeeze[0], size / 2)
        across, up = Axis("Longitude (°)", (west, east)), Axis("Latitude (°)", (south, north + 12 * point[1]))
        return cls(places, Plot(scale, across, up, height=height, aspect=1 / squeeze[0]), point)

    @property
    def is_few(self) -> bool:
        return len(self.places) <= _MOST_NAMES

    @property
    def fits_a_phone(self) -> bool:
        return _fit_a_phone(self.places.index)

    def map(self, marks: list[Mark], title: str, lines: Array | None = None, **more: Any) -> Plot:
        """A map of these marks, with the cities' names if they are few, as clear of the `lines` as may be."""
        names = self._names(np.empty((0, 2, 2)) if lines is None else lines) if self.is_few else []
        return replace(self.blank, marks=[*marks, *names, *self.blank.marks], title=title, **more)

    def arrows(self, ends: Array, colour: str) -> list[Mark]:
        """From each row's first place to its second, stopping short of both."""
        point = self.point if self.is_few else self.point / 1.6  # a country's map is read at a larger size
        tail, tip = (ends[(ends[:, 0] != ends[:, 1]).any(1)] / point).transpose(1, 0, 2)
        length = np.linalg.norm(tip - tail, axis=1, keepdims=True)
        along, clear = (tip - tail) / length, np.minimum(3.5, length / 5)
        tail, tip, aside = tail + clear * along, tip - clear * along, along[:, ::-1] * (2, -2)
        neck = tip - np.minimum(6, length / 2) * along
        x, y = (np.array([tail, neck, tip, neck + aside, neck - aside]) * point).transpose(2, 0, 1)
        return [segments(x[0], y[0], x[1], y[1], colour, 0.8), Area(parted(*x[2:]), parted(*y[2:]), colour)]

    def _names(self, lines: Array) -> list[Mark]:
        """Put each name where it covers no other name or dot."""
        dots, texts = self.places.to_numpy() / self.point, [short(name) for name in self.places.index]
        low, high = np.transpose([self.blank.x.limits, self.blank.y.limits]) / self.point - [(0, 0), (0, 12)]
        ink = np.linspace(lines[:, 0], lines[:, 1], 16).reshape(-1, 2) / self.point
        taken = np.hstack([dots, np.full_like(dots, 4)])  # centres, then half widths and heights
        sides, gaps = np.tile(_SIDES, (len(_GAPS), 1)), np.repeat(_GAPS, len(_SIDES))
        crowding, chosen = (
            (np.linalg.norm(dots - dots[:, None], axis=2) < 40).sum(1),
            np.zeros(len(dots), int),
        )
        hairlines = np.empty((0, 2))
        for k in np.argsort(-crowding, kind="stable"):
            half = _SIZE * np.array([ems(texts[k]) / 2 + 0.1, 0.7])
            centres = dots[k] + sides * (half + gaps[:, None])
            covered = _inside(centres, taken[:, :2], half + taken[:, 2:]).sum(1)
            crossed = _inside(ink, centres, half).sum(0)
            outside = ((centres - half < low) | (centres + half > high)).any(1)
            # A hairline that passed behind another name would seem to be that one's.
            trails = dots[k] + np.linspace(_GAPS[0], gaps, 8)[..., None] * sides
            tangled = _inside(trails, taken[:, :2], taken[:, 2:]).any((0, 2))
            tangled |= _inside(hairlines, centres, half).any(0)
            cost = 1000 * (covered + outside) + 200 * tangled + gaps + np.minimum(5 * crossed, 20)
            chosen[k] = best = np.argmin(cost)
            taken, hairlines = (
                np.vstack([taken, [*centres[best], *half]]),
                np.vstack([hairlines, trails[:, best]]),
            )
        x, y = ((dots + sides[chosen] * gaps[chosen, None]) * self.point).T
        far, (lon, lat) = gaps[chosen] > _GAPS[0], self.places.to_numpy().T
        return [
            segments(lon[far], lat[far], x[far], y[far], BLACK, 0.4),
            Labels(x, y, texts, size=_SIZE, sides=sides[chosen], on_white=True),
        ]


def _inside(points: Array, centres: Array, halves: Array) -> Any:
    """Whether each point is in each box, with the boxes along a new last axis."""
    across, up = (abs(points[..., k, None] - centres[:, k]) < halves[..., k] for k in (0, 1))
    return across & up


def _fit_a_phone(names: pd.Index) -> bool:
    return sum(1 + ems(short(name)) for name in names) <= _MOST_ON_A_PHONE


def scale_bar(x: float, y: float, squeeze: float, degrees: float) -> list[Mark]:
    """A round distance of at most `degrees` of latitude, up to x. A unit of x is `squeeze` degrees."""
    most = degrees * _KM_A_DEGREE
    km = max(km for km in 10 ** np.floor(np.log10(most)) * np.array([1, 2, 5]) if km <= most)
    start = x - km / _KM_A_DEGREE / squeeze
    return [segments(start, y, x, y, BLACK, 1.5), Labels([start], [y], [f"{km:,g} km\u00a0"], sides=(-1, 0))]
