"""Figures of the dynamics analysis."""

from itertools import cycle

import numpy as np
import pandas as pd

from airtail.core import plot
from airtail.core.colours import BLACK, BLUE, COLOURS, GREY, ORANGE, RED, SKY
from airtail.core.plot import (
    MARKERS,
    Axis,
    Line,
    Mark,
    Plot,
    Points,
    band,
    boxes,
    clock,
    listed,
    rule,
    segments,
)
from airtail.core.wording import only_if, stated, typeset
from airtail.dynamics.coincidence import HEADLINE_SHARES, SHARES
from airtail.dynamics.daily import label
from airtail.dynamics.model import StationModel
from airtail.dynamics.summaries import MEASURES
from airtail.dynamics.tables import MEASURE_NAMES, DynamicsTables
from airtail.errors import TooLittleData, unknown
from airtail.numerics.normal import wilson

_DATES = Axis(scale="time")
_CHANCES = np.array([0, 0.02, 0.05, 0.1, 0.2, 0.35, 0.5, 0.75])
_FEWEST_IN_BIN = 5
MOST_PAIRS = 6


def coincidence(result: DynamicsTables, pair: str | None, station: str | None, basis: str) -> Plot:
    if basis not in ("readings", "surprises"):
        raise unknown("basis", basis, ("readings", "surprises"))
    station, chosen = result.model.locate(pair, station)
    table = _needed(result.coincidence, "No pair was refitted, so no days were counted.")
    rows = _rows(table, station=station, pair=label(chosen), basis=basis, side="upper")
    share = rows.share.to_numpy()
    marks = [
        Line(share, rows.selected, RED, label="Selected"),
        Line(share, rows.gaussian, BLUE, dash="dash", label="Gaussian"),
        Line(share, share, GREY, dash="dot", label="Unrelated"),
        segments(share, rows.observed_low, share, rows.observed_high, BLACK, 0.8),
        Points(share, rows.observed, BLACK, label="Observed"),
    ]
    ticks = {share: stated(share) for share in SHARES}
    across = Axis(f"Top share of the {basis}", (1.2 * max(SHARES), min(SHARES) / 1.2), "log", ticks)
    return Plot(marks, across, Axis("Share that coincide", (0, 1.02), "share"), label(chosen))


def together(result: DynamicsTables, station: str) -> Plot:
    """The counts alone, with a bar for each pair."""
    rows = _rows(
        result.coincidence, station=station, basis="readings", side="upper", share=HEADLINE_SHARES[0]
    )
    middle = rows.groupby("pair")["observed"].median().sort_values(ascending=False)
    y, bars = middle.index.get_indexer(rows.pair), np.arange(len(middle))
    marks = [
        boxes(0, bars - 0.3, middle, bars + 0.3, SKY),
        rule(x=HEADLINE_SHARES[0], width=1.2, dash="dot", label="If unrelated"),
    ]
    if rows.station.nunique() > 1:
        marks.append(Points(rows.observed, y, BLACK, 3, names=rows.station.tolist(), label="A station"))
    else:
        interval = f"{stated(result.options.confidence)} interval"
        marks.append(segments(rows.observed_low, y, rows.observed_high, y, BLACK, label=interval))
    across = Axis("Share of the highest days that coincide", (0, 1), "share")
    return Plot(marks, across, listed(middle.index.tolist()), height=0.3 + 0.35 * len(middle))


def series(result: DynamicsTables, pollutant: str, station: str | None) -> Plot:
    model = _station(result, station)
    if pollutant not in model.margins:
        raise unknown("pollutant", pollutant, model.margins)
    values, margin = model.history[pollutant], model.margins[pollutant]
    marks = plot.series(days := clock(values.index), values, BLUE, 0.5)
    if len(margin.seasons.mean) > 1 or margin.local_level.weight:
        level = pd.Series(margin.transform.back(margin.outlook(values).level))
        marks.append(Line(days, level.rolling(7, center=True).mean(), ORANGE))
    marks.append(rule(y=model.limits[pollutant], dash="dash"))
    unit = "index" if result.model.standard else typeset(result.model.units[pollutant])
    return Plot(marks, _DATES, Axis(unit or "Daily value"), pollutant, height=1.2)


def tails(result: DynamicsTables, side: str, station: str | None) -> Plot:
    if side not in ("upper", "lower"):
        raise unknown("side", side, ("upper", "lower"))
    model, marks = _station(result, station), list[Mark]()
    for (name, margin), colour, marker in zip(model.margins.items(), cycle(COLOURS), cycle(MARKERS)):
        z = margin.outlook(model.history[name]).standardised(model.history[name])
        beyond = z - margin.residuals.knots[-1] if side == "upper" else margin.residuals.knots[0] - z
        excesses = np.sort(beyond[beyond > 0])[::-1]
        shares = np.arange(0.5, len(excesses)) / len(excesses)
        grid = np.geomspace(1, shares[0], 40)
        marks.append(Points(excesses, shares, colour, 3, marker, label=name))
        marks.append(Line(getattr(margin.residuals, side).isf(grid), grid, colour, 1, is_data=False))
    across, up = (
        Axis("Distance past the threshold (standard deviations)"),
        Axis("Share of the tail beyond", scale="log"),
    )
    return Plot(marks, across, up, f"{side.capitalize()} tail", height=2.4)


def distributions(result: DynamicsTables, station: str | None) -> Plot:
    z, marks = np.linspace(-4, 4, 161), []
    for (name, margin), colour in zip(_station(result, station).margins.items(), cycle(COLOURS)):
        marks.append(Line(z, margin.residuals.cdf(z), colour, 1, label=name))
    marks.append(rule(y=np.take(margin.residuals.probabilities, [0, -1]), colour=GREY, dash="dot"))
    return Plot(
        marks, Axis("Standardised residual"), Axis("Cumulative probability"), "Whole distribution", height=2.4
    )


def path(result: DynamicsTables, pair: str | None, station: str | None, in_tails: bool) -> Plot:
    station, chosen = result.model.locate(pair, station)
    title, model = label(chosen), result.model.stations[station].pairs[chosen]
    rows = _needed(_rows(result.paths, station=station, pair=title), f"{station} has no new days.")
    constants = dict(
        zip(MEASURES, (*model.copulas["gaussian"].first, *model.copulas["sjc"].first), strict=True)
    )
    moved = _rows(result.other_paths, station=station, pair=title, model=model.selected)
    lines = [(rows, "correlation", BLUE, "")]
    if in_tails:
        lines = [(rows, "upper_tail", RED, "Upper"), (rows, "lower_tail", BLUE, "Lower")]
    elif "correlation" in moved and moved.correlation.notna().any():
        lines.append((moved, "correlation", RED, ""))
    days, marks = clock(rows.time), list[Mark]()
    for own, measure, colour, _ in (lines if in_tails else lines[-1:]) if result.refitted else ():
        marks.append(band(days, own[f"{measure}_low"], own[f"{measure}_high"], colour))
    for own, measure, colour, name in lines:
        marks.append(Line(days, own[measure], colour, 0.7, label=name))
        marks.append(rule(y=constants[measure], colour=colour if in_tails else BLACK, dash="dash"))
    if result.refitted:
        verdict = _rows(result.pairs, station=station, pair=title).iloc[0]
        if verdict.tested_with.startswith("sjc") == in_tails:
            steady = "too slight to count" if verdict.p_adjusted <= result.options.level else "constant"
            title += f": {'changes' if verdict.changing else steady}"
            title += only_if(not np.isnan(verdict.p_adjusted), f" (p = {verdict.p_adjusted:.3g})")
    drawn = np.concatenate([[constants["correlation"]], *(own[measure] for own, measure, _, _ in lines)])
    lowest, highest = np.nanmin(drawn), np.nanmax(drawn)
    # A least range keeps a path that barely moves from looking dramatic.
    spare = max(0.4 - (highest - lowest), 0.2) / 2
    limits = (-0.03, 1) if in_tails else (max(lowest - spare, -1), min(highest + spare, 1))
    return Plot(
        marks, _DATES, Axis("SJC tail dependence" if in_tails else "Correlation", limits), title, height=1.35
    )


def ranking(result: DynamicsTables, measure: str) -> Plot:
    if measure not in MEASURE_NAMES:
        raise unknown("measure", measure, MEASURE_NAMES)
    rows = _needed(result.pairs, "No pair was refitted, so there is none to rank.")
    order = rows.groupby("pair").correlation.median().sort_values(ascending=False).index
    count = rows.station.nunique()
    y = order.get_indexer(rows.pair) + (rows.station.factorize()[0] - (count - 1) / 2) * 0.6 / count
    marks: list[Mark] = [
        rule(x=0, colour=GREY, width=0.5),
        segments(rows[f"{measure}_low"], y, rows[f"{measure}_high"], y, GREY, 1 if count < 12 else 0.3),
    ]
    for changing, name, colour, marker in (
        (False, "Constant", BLUE, "circle"),
        (True, "Changes", RED, "diamond"),
    ):
        own = (rows.changing == changing).to_numpy()
        size, names = 5 if count == 1 else 3.5, rows.station[own].tolist()
        marks.append(Points(rows[measure][own], y[own], colour, size, marker, names=names, label=name))
    height = 0.3 + len(order) * (0.3 if count == 1 else 0.55)
    return Plot(marks, Axis(MEASURE_NAMES[measure]), listed(order.tolist()), height=height)


def periods(result: DynamicsTables, kind: str, station: str | None, pair: str = "") -> Plot:
    if kind not in ("season", "year"):
        raise unknown("kind", kind, ("season", "year"))
    station = result.model.locate(None, station)[0]
    table = _needed(result.periods, "No pair was refitted, so there are no summaries by period.")
    rows = _rows(table, station=station, kind=kind)
    months = dict[str, int]()
    for name, count in zip(rows.period, rows.months, strict=True):
        months[name] = max(count, months.get(name, 0))
    names, pairs = (
        sorted(months) if kind == "year" else list(months),
        [pair] if pair else shown_pairs(result, station),
    )
    places, of_pair, marks = np.array([names.index(name) for name in rows.period]), rows.pair.to_numpy(), []
    middle, low, high = (rows[f"correlation{end}"].to_numpy() for end in ("", "_low", "_high"))
    for i, (shown, colour, marker) in enumerate(zip(pairs, COLOURS, MARKERS, strict=False)):
        own = of_pair == shown
        x = places[own] + (i - (len(pairs) - 1) / 2) * 0.05
        marks.append(segments(x, low[own], x, high[own], colour, 0.8))
        marks.append(Line(x, middle[own], colour, 0.8, marker=marker, label=shown))
    labels = [
        name + only_if(kind == "year" and months[name] < 12, f"\n({months[name]} mo.)") for name in names
    ]
    across = Axis(
        "", (-0.5, max(len(names), 1) - 0.5), ticks=dict(list(enumerate(labels))[:: 1 + len(names) // 9])
    )
    return Plot(marks, across, Axis("Correlation"), f"By {kind}", height=2.3)


def forecast(result: DynamicsTables, pair: str | None, station: str | None) -> Plot:
    station, chosen = result.model.locate(pair, station)
    rows = _needed(
        _rows(result.forecasts, station=station, pair=label(chosen)), f"{station} has no new days."
    )
    shown = rows.held_out.to_numpy() if rows.held_out.any() else slice(-365, None)
    days, chance, passed = (
        clock(rows.time)[shown],
        rows.p_both.to_numpy()[shown],
        rows.both_observed.to_numpy()[shown] == 1,
    )
    marks = [
        *plot.series(days, chance, BLUE, 0.8, "Forecast"),
        Points(days[passed], chance[passed], RED, 3.5, label="Both passed"),
    ]
    return Plot(marks, _DATES, Axis("Chance that both pass", (0, None), "share"), label(chosen), height=2.3)


def reliability(result: DynamicsTables, pair: str | None, station: str = "") -> Plot:
    if pair and pair not in (known := result.tomorrow.pair.unique()):
        raise unknown("pair", pair, known)
    rows = _rows(result.forecasts, station=station, pair=pair, held_out=True)
    rows = _needed(rows, "No days were held out. Use a longer record, and a `holdout` above 0.")
    passed = rows.both_observed.to_numpy()
    scored, marks, top = ~np.isnan(passed + rows.p_both.to_numpy()), [], 0.01
    for column, name, colour, marker in (
        ("p_both_independent", "Independence", ORANGE, "square"),
        ("p_both", "Copula", BLUE, "circle"),
    ):
        given = rows[column].to_numpy()[scored]
        sums = np.array(
            [np.bincount(np.digitize(given, _CHANCES), own) for own in (None, given, passed[scored])]
        )
        n, chance, share = sums[:, sums[0] >= _FEWEST_IN_BIN]
        chance, share = chance / n, share / n
        low, high = wilson(share, n, result.options.confidence)
        marks += [
            segments(chance, low, chance, high, colour, 0.7),
            Line(chance, share, colour, marker=marker, label=name),
        ]
        top = np.max(chance, initial=top)
    axes = Axis("Forecast chance", scale="share"), Axis("How often both passed", scale="share")
    return Plot(
        [segments(0, 0, top, top, GREY, 0.8, dash="dot"), *marks], *axes, pair or "All pairs", height=2.4
    )


def shown_pairs(result: DynamicsTables, station: str) -> list[str]:
    """A station's most strongly correlated pairs, as many as a figure holds."""
    pairs = result.model.stations[station].pairs
    ordered = sorted(pairs, key=lambda pair: -pairs[pair].copulas["gaussian"].first[0])
    return [label(pair) for pair in ordered[:MOST_PAIRS]]


def _station(result: DynamicsTables, station: str | None) -> StationModel:
    return result.model.stations[result.model.locate(None, station)[0]]


def _rows(table: pd.DataFrame, **values: object) -> pd.DataFrame:
    """The rows that have these values. An empty value asks for nothing."""
    places = np.arange(len(table))
    for column, value in values.items():
        if value:
            own = table[column].array
            places = places[np.asarray((own if len(places) == len(own) else own[places]) == value, bool)]
    return table.take(places)


def _needed(rows: pd.DataFrame, reason: str) -> pd.DataFrame:
    if rows.empty:
        raise TooLittleData(reason)
    return rows
