"""Sizes, spans and rates in the terms of what was analysed: the user's unit, days for daily data, winters."""

from calendar import month_name
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from airtail.core.wording import rounded, stated, two_digits, typeset
from airtail.episodes.parts import AVERAGE
from airtail.episodes.summaries import NEARLY_A_YEAR
from airtail.episodes.tables import FREQUENT, EpisodeTables
from airtail.errors import listing

_LONGEST_TOLD = 1000  # years
_SEASONS = {"winter": (1, {10, 11, 12, 1, 2, 3}), "summer": (7, {4, 5, 6, 7, 8, 9})}


@dataclass(frozen=True)
class Words:
    result: EpisodeTables

    @property
    def subject(self) -> str:
        """Such as "O3 above 70 ppb"."""
        return self.result.definition.worded(*self.result.typed)

    @property
    def year(self) -> str:
        """What a year of observed time is: a winter, a summer, some other season, or a year."""
        months = set(self.result.definition.months)
        if len(months) in (0, 12):
            return "year"
        fitting = (name for name, (heart, most) in _SEASONS.items() if heart in months and months <= most)
        return next(fitting, "season") if len(months) > 1 else "season"

    @property
    def months(self) -> str:
        """The season's months in brackets, with a leading space; nothing for whole years."""
        if self.year == "year":
            return ""
        months = self.result.definition.months
        return f" ({listing(month_name[month][:3] for month in dict.fromkeys(months))})"

    @property
    def brief(self) -> list[str]:
        """The stations whose models have seen too little of a year to speak for a whole one."""
        return [name for name, model in self.result.models.items() if model.years < NEARLY_A_YEAR]

    def conditions(self, *stations: str) -> str:
        """Such as " under present conditions", unless these stations' models are of an average year."""
        models = self.result.models
        named = {models[name].conditions for name in stations or models if name in models} - {AVERAGE}
        if models and set(stations or models) <= set(self.brief):
            return f" if a whole {self.year} were like the days observed"
        if not named:
            return ""
        if "present" not in named:
            return f" under the conditions of {min(named)}"
        return (
            " under the model's latest conditions"
            if self.result.options.model
            else " under present conditions"
        )

    def opening(self, word: str, *stations: str) -> str:
        """A sentence's first word, after the conditions if there are any to name."""
        named = self.conditions(*stations).strip()
        return (f"{named}, {word}" if named else word).capitalize()

    def years(self, count: float, digits: int = 2) -> str:
        number = rounded(count, digits)
        return f"{number} {self.year}{'' if number == '1' else 's'}"

    def size(
        self, variable: str, value: float, low: float = np.nan, high: float = np.nan, *, as_read: bool = False
    ) -> str:
        """A value with its unit, and its interval if it has one. `as_read` keeps to the readings' unit."""
        definition, typed = self.result.definition, self.result.typed
        unit, factor = definition.unit_of(variable), 1.0
        if variable == "duration" and definition.step == 24:
            unit, factor = "day" if value == 24 else "days", 1 / 24
        elif (
            variable != "duration" and typed.unit != definition.unit and definition.threshold and not as_read
        ):
            unit, factor = (
                unit.replace(typeset(definition.unit), typeset(typed.unit)),
                typed.level / definition.threshold,
            )
        return f"{rounded(factor * value)} {unit}".strip() + self.interval(factor * low, factor * high)

    def interval(self, low: float, high: float, told: Callable[[float], str] = rounded) -> str:
        if not low < high:
            return ""
        return f" ({stated(self.result.options.confidence)} interval {told(low)} to {told(high)})"

    def how_often(self, row: Any, column: str = "years", *, interval: bool = True) -> str:
        """A frequent event as a count a year, and a rare one as a wait."""
        years = row[column]
        low, high = (row[column + end] if interval else np.nan for end in ("_low", "_high"))
        if years == np.inf:
            return "never under the model"
        if years > _LONGEST_TOLD:
            return f"less than once in {_LONGEST_TOLD:,} {self.year}s"
        if years < FREQUENT:
            rate, fewest, most = (two_digits(1 / period) for period in (years, high, low))
            return f"about {rounded(rate)} times a {self.year}{self.interval(fewest, most)}"
        years, low, high = map(two_digits, (years, low, high))
        spread = self.interval(low, min(high, _LONGEST_TOLD))
        if high > _LONGEST_TOLD:
            spread = spread.replace(" to ", " to over ")
        return f"about once {f'a {self.year}' if years <= 1 else f'in {self.years(years, 3)}'}{spread}"


def p_value(value: float) -> str:
    return "p < 0.001" if value < 0.001 else f"p = {value:.2g}"
