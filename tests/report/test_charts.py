import gzip
import json
from base64 import b64decode
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure as Canvas

from airtail.core.chapter import Figure
from airtail.core.colours import VIRIDIS, Shades
from airtail.core.drawing import draw
from airtail.core.plot import Axis, Cells, Line, Plot, band, clock, rule
from airtail.numerics.parallel import Workers
from airtail.report.charts import chart
from airtail.report.figures import render


def unpacked(packed):
    return pd.Series(packed["steps"], dtype=float).cumsum().to_numpy() * 10.0 ** packed["power"]


@pytest.mark.parametrize(("scale", "size"), [("linear", 1e-3), ("linear", 50), ("log", 1)])
def test_both_renderers_get_the_values_whatever_the_outlier(scale, size):
    values = size * np.random.default_rng(1).lognormal(0, 1, 500)
    values[[7, 90]] = np.nan, 3000 * size
    times = pd.date_range("2024-03-30", periods=500, freq="h", tz="Europe/London")
    plot = Plot([Line(clock(times), values, label="_a $b")], Axis(scale="time"), Axis(scale=scale))
    (trace,), ax = chart(plot.settled())["data"], draw(plot, Canvas().add_subplot())
    np.testing.assert_array_equal(ax.lines[0].get_ydata(), values)
    np.testing.assert_allclose(unpacked(trace["y"]), values, atol=size / 200)
    assert (pd.to_datetime(unpacked(trace["x"]), unit="m") == times.tz_localize(None)).all()
    assert [text.get_text() for text in ax.get_legend().texts] == [r"_a \$b"]


def test_a_band_breaks_at_a_gap_and_a_rule_spans_the_plot():
    marks = [band([0, 1, 2, 3, 4], [1, 1, np.nan, 1, 1], [2, 2, 2, 3, 3]), rule(y=9)]
    plot = Plot(marks).settled()
    area, line = plot.marks
    np.testing.assert_array_equal(area.x, [0, 1, 1, 0, np.nan, 3, 4, 4, 3, np.nan])
    assert tuple(line.x[:2]) == plot.x.limits
    assert 9 < plot.y.limits[1] < 10


def test_a_huge_grid_goes_to_the_page_as_means():
    values = np.random.default_rng(2).random((600, 800))
    panel = partial(Plot, [Cells((0, 1), (0, 1), values, Shades(VIRIDIS, 0, 1))])
    (view,) = render([Figure("grid", "", [panel])])[0].views
    (trace,) = json.loads(gzip.decompress(b64decode(view)))["charts"][0]["data"]
    means = values.reshape(300, 2, 400, 2).mean((1, 3))
    np.testing.assert_allclose(unpacked(trace["z"]).reshape(300, 400), means, atol=0.0051)


def numbered(number):
    return Plot([Line(range(50), np.random.default_rng(number).random(50))])


@pytest.mark.parametrize("megabytes", [8, 0.1])
def test_many_views_keep_their_order_and_their_limit_on_any_cores(megabytes):
    first, *others = (Figure("noise", f"View {n}", [partial(numbered, n)]) for n in range(300))
    figures = [first, replace(first, others=others)]
    (lone, many), shared = (render(figures, [8, megabytes], Workers(jobs)) for jobs in (1, 2))
    assert [lone, many] == shared and len(lone.views) == 1
    captions = [json.loads(gzip.decompress(b64decode(view)))["caption"] for view in many.views]
    assert captions == [f"View {n}" for n in range(len(captions))]
    assert len(captions) == 300 if megabytes == 8 else 99_000 < sum(map(len, many.views)) <= 100_000


def test_views_stop_at_the_size_limit_and_those_beyond_are_not_made():
    made = []

    def noise(seed):
        made.append(seed)
        return Plot([Line(range(2000), np.random.default_rng(seed).random(2000))])

    others = [Figure("noise", f"View {seed}", [partial(noise, seed)]) for seed in range(1, 50)]
    views = render([Figure("noise", "View 0", [partial(noise, 0)], others=others)], [0.03])[0].views
    assert 20_000 < sum(map(len, views)) <= 30_000
    assert len(made) == len(views) + 1
    assert json.loads(gzip.decompress(b64decode(views[-1])))["caption"] == f"View {len(views) - 1}"
