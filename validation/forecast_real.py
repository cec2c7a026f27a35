"""Forecasts of real air: python validation/forecast_real.py [seasons] [beijing] [bth]

`seasons` scores each half-year at Beijing after learning from the one before. `beijing` scores the last two
years. `bth` scores July to December of bth-2019, and compares with Chronos-2 on the rows of
reference/chronos2-bth.csv.gz: choose no setting on it.
"""

import os
import sys
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import airtail

SHARED = Path(os.environ.get("AIRTAIL_SHARED", "../shared"))
BTH = SHARED / "data/bth-2019"
DECILES = [f"q{tenths}0" for tenths in range(1, 10)]
THRESHOLDS = {"PM2.5": 115, "O3": 160, "NO2": 100}
BINS = [0, 0.01, 0.05, 0.1, 0.2, 0.3, 0.5, 0.7, 0.8, 0.9, 1.01]
BLOCK_DAYS, RESAMPLES = 5, 2000


def quantile_loss(rows, observed):
    misses, shares = observed.to_numpy()[:, None] - rows[DECILES].to_numpy(), np.arange(1, 10) / 10
    return np.maximum(shares * misses, (shares - 1) * misses).mean(axis=1)


def with_intervals(rows, values, by):
    """Means in percent, with 95% intervals from circular blocks of days. All places of a day go together."""
    days = (rows.issued - rows.issued.min()).dt.days
    groups, length = values.groupby([days, by], observed=True), days.max() + 1
    sums, counts = (
        part.unstack(fill_value=0).reindex(range(length), fill_value=0)
        for part in (groups.sum(), groups.size())
    )
    starts = np.random.default_rng(0).integers(length, size=(RESAMPLES, length // BLOCK_DAYS, 1))
    drawn = (starts + np.arange(BLOCK_DAYS)).reshape(RESAMPLES, -1) % length
    total, count = (
        pd.DataFrame(part.to_numpy(float)[drawn].sum(1), columns=part.columns) for part in (sums, counts)
    )
    means = total / count
    return 100 * pd.DataFrame(
        {"mean": sums.sum() / counts.sum(), "low": means.quantile(0.025), "high": means.quantile(0.975)}
    )


def scored(result):
    rows = result.backtest.dropna()
    return rows.assign(
        inside=rows.observed.between(rows.q10, rows.q90), passed=rows.observed > result.threshold
    )


def reliability(rows, bins):
    """The interval is that of the gap between outcome and chance, laid about the outcome."""
    which = pd.cut(rows.chance, bins, right=False)
    chance = 100 * rows.chance.groupby(which, observed=True).mean()
    return with_intervals(rows, rows.passed - rows.chance, which).add(chance, axis=0).assign(chance=chance)


def calibration(result):
    rows = scored(result)
    later = rows[rows.horizon.isin([12, 24])]
    for title, table in {
        "In the band, by horizon": with_intervals(rows, rows.inside, rows.horizon),
        "At 12 and 24 h, by hour": with_intervals(later, later.inside, later.time.dt.hour // 4 * 4),
        "And by fifth of the median": with_intervals(later, later.inside, pd.qcut(later.q50, 5, False)),
        "Above the median": with_intervals(later, later.observed > later.q50, pd.qcut(later.q50, 5, False)),
        "Passed, by the chance given": reliability(rows, BINS),
    }.items():
        print(title, table.T.astype(float).round(1).to_string(), sep="\n")
    day = rows[rows.horizon == 24]
    held = day.inside.groupby((day.issued - day.issued.min()) // pd.Timedelta("1h") % 25).mean()
    print(f"At 24 h, from every 25th issue time: {held.min():.1%} to {held.max():.1%}, by where one starts")


def describe(result):
    scores = result.scores.query("target == 'at'").pivot(index="model", columns="horizon")
    lines = {"loss": scores.quantile_loss.loc["forecast"]}
    lines |= {
        f"loss saved on {name}": scores.skill.loc[name] for name in ("own past", "persistence", "climatology")
    }
    lines["Brier saved on own past"] = scores.brier_skill.loc["own past"]
    print(pd.DataFrame(lines).T.round(3).to_string())
    brier = scores.brier[[3, 6, 12, 24]].sum(axis=1)
    print(f"Brier saved on own past over 3 to 24 h: {1 - brier['forecast'] / brier['own past']:.4f}")
    others = result.scores.query("target != 'at' and model == 'forecast'")
    print("Coverage of the windows and of tomorrow:", others.coverage.round(3).tolist())
    bins = result.reliability.query("model == 'forecast' and target == 'within'")
    print("Within a window:", bins[["chance", "observed"]].T.round(3).to_string(header=False), sep="\n")
    calibration(result)
    if len(region := result.region_scores.query("target == 'within' and horizon == 24")):
        print(region[["model", "coverage", "brier"]].round(4).to_string(index=False))
    print(*result.findings[-3:], sep="\n", flush=True)


def against_chronos(result, analyse):
    """Where the reference was issued during an outage, ours is the last forecast from before it."""
    theirs = pd.read_csv(SHARED / "reference/chronos2-bth.csv.gz", parse_dates=["issued"])
    theirs = theirs[theirs.pollutant == result.pollutant]
    theirs["time"] = theirs.issued + pd.to_timedelta(theirs.horizon, "h")
    outages = set(theirs.issued) - set(result.backtest.issued)
    ours = pd.concat([result.backtest, *(analyse(time).forecast.assign(issued=time) for time in outages)])
    rows = theirs.merge(ours, on=["place", "issued", "time"], suffixes=("", "_ours"))
    own = rows[[f"{name}_ours" for name in DECILES]].set_axis(DECILES, axis=1)
    losses = pd.DataFrame(
        {"airtail": quantile_loss(own, rows.observed), "chronos": quantile_loss(rows, rows.observed)}
    )
    losses["coverage"] = inside = rows.observed.between(own.q10, own.q90)
    table = pd.concat([losses.groupby(rows.horizon).mean(), losses.mean().to_frame("all").T])
    gap = (rows.observed - rows.observed_ours).abs().max()
    print(f"{len(rows):,} of the reference's {len(theirs):,} rows; the outcomes differ by at most {gap:.3f}")
    print(table.assign(saved=1 - table.airtail / table.chronos).T.round(4).to_string())
    print(with_intervals(rows, inside, rows.horizon).T.round(1).to_string())


def against_each_city_alone(result, analyse):
    """The table's own-past baseline shares its coefficients among the cities. This one does not."""
    alone = pd.concat(analyse(station=city).backtest for city in result.backtest.place.unique())
    rows = result.backtest.merge(
        alone[["place", "issued", "horizon", "chance"]], on=["place", "issued", "horizon"]
    ).dropna()
    squares = rows[["chance_x", "chance_y"]].sub(rows.observed > result.threshold, axis=0) ** 2
    brier = squares.groupby(rows.horizon).mean()
    brier.loc["3 to 24"] = brier.loc[[3, 6, 12, 24]].mean()
    print(
        "Brier saved on each city alone:",
        (1 - brier.chance_x / brier.chance_y).astype(float).round(3).to_dict(),
    )


def seasons():
    """One pollutant alone, as in bth-2019."""
    table = pd.concat(map(pd.read_csv, sorted(SHARED.glob("data/beijing/PRSA*"))))
    table["time"] = pd.to_datetime(table[["year", "month", "day", "hour"]])
    half, lines = pd.DateOffset(months=6), {}
    for pollutant in ("PM2.5", "O3"):
        for start in pd.date_range("2013-07-01", "2016-07-01", freq="6MS"):
            own = table[table.time.between(start - half, start + half, "left")][
                ["time", "station", pollutant]
            ]
            options = {"threshold": THRESHOLDS[pollutant], "score_from": f"{start:%F}"}
            rows = scored(airtail.analyse_forecast(own, pollutant=pollutant, **options))
            held = 100 * rows.inside.groupby(rows.horizon).mean()
            middling = reliability(rows, [0.5, 0.7]).iloc[0]
            lines[pollutant, f"{start:%F}"] = {"least held": held.min(), "most held": held.max(), **middling}
    print("The band over all horizons, and how often chances of 50-70% came true")
    print(pd.DataFrame(lines).T.round(1).to_string())


def beijing():
    observations = airtail.read(sorted(SHARED.glob("data/beijing/PRSA*")))
    for pollutant, threshold in THRESHOLDS.items():
        print(f"\nBeijing, {pollutant}")
        options = {"pollutant": pollutant, "threshold": threshold, "score_from": "2015-03-01"}
        describe(airtail.analyse_forecast(observations, **options))


def bth():
    for pollutant, name in (("PM2.5", "PM25"), ("O3", "O3")):
        print(f"\nbth-2019, {pollutant}")
        analyse = partial(cities_until, pd.read_csv(BTH / f"{name}.csv.gz", parse_dates=["time"]), pollutant)
        result = analyse(at_least=5)
        describe(result)
        against_chronos(result, analyse)
        if pollutant == "PM2.5":
            against_each_city_alone(result, analyse)


def cities_until(table, pollutant, time="2020", **options):
    options |= {"pollutant": pollutant, "threshold": THRESHOLDS[pollutant], "score_from": "2019-07-01"}
    return airtail.analyse_forecast(
        table[table.time <= time], stations=BTH / "stations.csv", cities=True, **options
    )


if __name__ == "__main__":
    for part in sys.argv[1:] or ("seasons", "beijing", "bth"):
        {"seasons": seasons, "beijing": beijing, "bth": bth}[part]()
