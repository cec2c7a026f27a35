"""The forecaster against importing pandas and, where chronos-forecasting is installed, against Chronos-2."""

import subprocess
import sys
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

import airtail
from airtail.forecast import ForecastModel
from benchmarks.timing import DATA, Row, race, second_core

CONTEXT = 512  # hours, as in the reference forecasts


def rows(seed: int) -> Iterator[Row]:
    folder = DATA / "bth-2019"
    if not folder.is_dir():
        return
    stations = pd.read_csv(folder / "PM25.csv.gz", index_col="time", parse_dates=True)
    city_of = pd.read_csv(folder / "stations.csv", index_col="station").city
    means = stations.T.groupby(city_of).mean().T
    year = airtail.read(means.reset_index(), pollutant="PM2.5")
    ours, theirs, result, _ = race(
        lambda: airtail.analyse_forecast(year, threshold=115, score_from="2019-07-01"), import_pandas
    )
    yield Row("Fit 13 cities, and score half a year", "20 x import pandas", ours, 20 * theirs, 1)
    if find_spec("chronos"):
        yield against_chronos(result.model, means.tail(CONTEXT))
    files = sorted(DATA.glob("china-2019-08/china_sites_*"))
    yield second_core("Forecast a national month", "forecast", *files, "--pollutant=O3", "--threshold=160")


def import_pandas() -> None:
    subprocess.run([sys.executable, "-c", "import pandas"], check=True)


def against_chronos(fitted: ForecastModel, latest: pd.DataFrame) -> Row:
    """Each has its model loaded and its readings in memory, and gives the deciles for 48 hours."""
    import torch
    from chronos import Chronos2Pipeline

    torch.set_num_threads(1)
    chronos = Chronos2Pipeline.from_pretrained("amazon/chronos-2", device_map="cpu")
    context, deciles = latest.to_numpy(np.float32).T[None].copy(), (np.arange(1, 10) / 10).tolist()
    with TemporaryDirectory() as folder:
        fitted.save(Path(folder, "model.json"))
        model = ForecastModel.load(Path(folder, "model.json"))
    observations = airtail.read(latest.reset_index(), pollutant="PM2.5")
    ours, theirs, *_ = race(
        lambda: model.forecast(observations),
        lambda: chronos.predict_quantiles(context, prediction_length=48, quantile_levels=deciles),
    )
    return Row("One forecast of 13 cities, from a saved model", "Chronos-2", ours, theirs, 50)
