"""From observations to a table of days for each station."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

import pandas as pd

from airtail.aqi.series import OVERALL
from airtail.errors import TooLittleData, listing, unknown
from airtail.observations import Observations, Panel
from airtail.options.dynamics import DynamicsOptions
from airtail.pipeline.selection import Data, select

Pair = tuple[str, str]


def label(pair: Pair) -> str:
    return "-".join(pair)


@dataclass(frozen=True)
class Daily:
    """Daily panels by pollutant, and the pollutants that have none, with the reason."""

    panels: Mapping[str, Panel]
    lacking: Mapping[str, str]
    observations: Observations
    options: DynamicsOptions
    suspect: pd.DataFrame

    @classmethod
    def of(cls, data: Data, options: DynamicsOptions, modelled: Sequence[str] = ()) -> Daily:
        """`modelled` names the pollutants of a saved model, which replace those that the options name."""
        selection = select(data, options)
        if modelled:
            names = [name for name in modelled if name in selection.observations.pollutants]
        else:
            names = [*filter(None, [options.base]), *(options.against or selection.pollutants)]
        panels, lacking = {}, {}
        for name in names:
            try:
                panel = selection.panel(name, options.average)
                panels[panel.pollutant] = panel
            except TooLittleData as error:
                if name == options.base:
                    raise
                lacking[name] = str(error)
        suspect = selection.suspect[selection.suspect.pollutant.isin(panels) | (OVERALL in panels)]
        return cls(panels, lacking, selection.observations, options, suspect.reset_index(drop=True))

    @property
    def pairs(self) -> list[Pair]:
        names = list(self.panels)
        if not names and self.lacking:
            raise TooLittleData(next(iter(self.lacking.values())))
        if len(names) < 2:
            raise TooLittleData(
                f"Dependence needs two pollutants with daily values; got {listing(names) or 'none'}. Add a "
                f"file with another pollutant at the same stations. {' '.join(self.lacking.values())}".strip()
            )
        only_base = self.options.base and not self.options.all_pairs
        return [pair for pair in combinations(names, 2) if not only_base or pair[0] == names[0]]

    @property
    def units(self) -> dict[str, str]:
        return {name: panel.unit for name, panel in self.panels.items()}

    @property
    def limits(self) -> dict[str, float]:
        """The limits that the options give, in each panel's unit."""
        return {name: self.panels[name].level(level) for name, level in self._given_limits.items()}

    @property
    def conversions(self) -> tuple[str, ...]:
        given = self._given_limits
        return tuple(
            said for name, panel in self.panels.items() for said in panel.conversions_for(given.get(name))
        )

    @property
    def _given_limits(self) -> dict[str, str]:
        limits = {}
        for name, _, level in (text.partition("=") for text in self.options.limit):
            pollutant = self.observations.pollutant_named(name.strip())
            if pollutant not in self.panels:
                raise unknown("paired pollutant", pollutant, self.panels)
            limits[pollutant] = level.strip()
        return limits

    @property
    def notes(self) -> list[str]:
        notes = dict.fromkeys(note for panel in self.panels.values() for note in panel.notes)
        return [*notes, *(f"{name} was left out. {why}" for name, why in self.lacking.items())]

    @property
    def frames(self) -> dict[str, pd.DataFrame]:
        """By station: a column a pollutant, and a row for every day from the first value to the last."""
        stations = dict.fromkeys(station for panel in self.panels.values() for station in panel.values)
        return {station: self._frame(station) for station in stations}

    def _frame(self, station: str) -> pd.DataFrame:
        columns = {
            name: panel.values[station] for name, panel in self.panels.items() if station in panel.values
        }
        return every_day(pd.DataFrame(columns).dropna(how="all").sort_index(), self.panels)


def every_day(frame: pd.DataFrame, columns: Iterable[str], ahead: int = 0) -> pd.DataFrame:
    """Put the rows on an unbroken run of days, which goes on `ahead` days past the last."""
    days = (
        pd.date_range(frame.index[0], frame.index[-1] + pd.Timedelta(days=ahead))
        if len(frame)
        else frame.index
    )
    return frame.reindex(index=days, columns=list(columns)).astype(float)
