"""Forecasts in other regions: python validation/forecast_regions.py FOLDER

The folder holds China's national files for 2019, china_sites_20190101.csv and so on. July to December are
scored: choose no setting on them. Where chronos-forecasting is installed, Chronos-2 is scored too.
"""

import sys
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas as pd
from forecast_real import BINS, DECILES, SHARED, quantile_loss, reliability, scored

import airtail

HUBS = {"Nanjing": "南京", "Guangzhou": "广州", "Chengdu": "成都"}
HUBS |= {"Xi'an": "西安", "Wuhan": "武汉", "Shenyang": "沈阳"}
POLLUTANTS, HORIZONS = ("PM2.5", "O3", "NO2"), [3, 6, 12, 24]
CITIES, CONTEXT, EVERY = 13, 512, 101
STATIONS = pd.read_csv(SHARED / "data/china-2019-08/stations.csv", index_col="station")


def city_means(folder):
    table = pd.concat(pd.read_csv(path).query("type in @POLLUTANTS") for path in sorted(folder.glob("*.csv")))
    table.index = pd.to_datetime(table.pop("date").astype(str)) + pd.to_timedelta(table.pop("hour"), "h")
    return {
        pollutant: own.drop(columns="type").T.groupby(STATIONS.city).mean().T.asfreq("h").rename_axis("time")
        for pollutant, own in table.groupby("type")
    }


def around(means, hub):
    places = (
        STATIONS.groupby("city")[["lon", "lat"]].mean().reindex(means.columns[means.notna().mean() > 0.8])
    )
    east, north = (places - places.loc[hub]).T.to_numpy()
    distance = np.hypot(east * np.cos(np.radians(places.lat[hub])), north)
    return means[places.index[np.argsort(distance)[:CITIES]]]


def saved_on_chronos(chronos, means, rows):
    """The share of its quantile loss that ours saves, at every 101st issue time."""
    rows = rows[rows.horizon.isin(HORIZONS) & rows.issued.isin(means["2019-07-01":].index[::EVERY])]
    shares, theirs = (np.arange(1, 10) / 10).tolist(), 0
    for issued, own in rows.groupby("issued"):
        context = means[:issued].tail(CONTEXT).to_numpy(np.float32).T[None].copy()
        (deciles,), _ = chronos.predict_quantiles(context, prediction_length=24, quantile_levels=shares)
        picked = deciles.numpy()[means.columns.get_indexer(own.place), own.horizon.to_numpy(int) - 1]
        theirs += quantile_loss(pd.DataFrame(picked, columns=DECILES), own.observed).sum()
    return 1 - quantile_loss(rows, rows.observed).sum() / theirs


def main(folder):
    chronos, lines, pooled = None, {}, {}
    if find_spec("chronos"):
        from chronos import Chronos2Pipeline

        chronos = Chronos2Pipeline.from_pretrained("amazon/chronos-2", device_map="cpu")
    for pollutant, national in city_means(folder).items():
        for name, hub in HUBS.items():
            means = around(national, hub)
            result = airtail.analyse_forecast(
                means.reset_index(), pollutant=pollutant, score_from="2019-07-01"
            )
            rows = pooled[pollutant, name] = scored(result)
            held = 100 * rows.inside.groupby(rows.horizon).mean()
            brier = (
                result.scores.query("target == 'at' and horizon in @HORIZONS").groupby("model").brier.sum()
            )
            lines[pollutant, name] = {
                "threshold": result.threshold,
                "least held": held.min(),
                "most held": held.max(),
                "Brier saved": 100 * (1 - brier["forecast"] / brier["own past"]),
                "loss saved": 100 * saved_on_chronos(chronos, means, rows) if chronos else np.nan,
                **reliability(rows, [0.5, 0.7]).iloc[0],
            }
    print("The band, savings on the own past and on Chronos-2, and how often chances of 50-70% came true")
    print(pd.DataFrame(lines).T.round(1).to_string())
    for pollutant in POLLUTANTS:
        rows = pd.concat([pooled[pollutant, name] for name in HUBS], ignore_index=True)
        print(pollutant, reliability(rows, BINS).T.astype(float).round(1).to_string(), sep="\n")


main(Path(sys.argv[1]))
