"""The episodes that a model is fitted to, and their bootstrap resamples."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from airtail.episodes.fill import Fill
from airtail.episodes.query import VARIABLES
from airtail.episodes.record import Definition, EpisodeRecord
from airtail.margins.spliced import Sizes
from airtail.numerics import Array
from airtail.numerics.resampling import resample_counts

BLOCK_DAYS = 30
FEWEST_BLOCKS = 20
_FEWEST_DISTINCT = 5


@dataclass(frozen=True, eq=False)
class Sample:
    """Episode i lies in block `blocks[i]`, and resample r draws block b `counts[r, b]` times.

    Row 0 of `counts` and of `rates` is the record itself. Episode i stands for `shares[i]` episodes, and
    for exp(`shifts[r]` * `responses[i]`) times as many where a resample has a log level of its own.
    """

    definition: Definition
    values: dict[str, Array]
    censored: dict[str, Array]
    shares: Array
    blocks: Array
    counts: Array
    rates: Array
    responses: Array
    shifts: Array

    @cached_property
    def repeats(self) -> Array:
        """How often each resample holds each episode. One too thin to fit varies in its rate alone."""
        repeats = self.counts[:, self.blocks]
        repeats[np.count_nonzero(repeats * ~self.censored["duration"], axis=1) < _FEWEST_DISTINCT] = 1
        return repeats

    @cached_property
    def weights(self) -> Array:
        return self.repeats * self.shares * np.exp(np.outer(self.shifts, self.responses))

    @cached_property
    def fill(self) -> Fill:
        steps = np.round(self.values["duration"] / self.definition.step)
        severity, intensity = self.values["severity"], self.values["intensity"]
        return Fill(steps, severity, intensity, self.censored["duration"], self.definition.threshold)

    @property
    def first(self) -> Sample:
        """Without the resamples."""
        return replace(self, counts=self.counts[:1], rates=self.rates[:1], shifts=self.shifts[:1])

    def cap(self, variable: str) -> float:
        return (self.definition.cap or np.inf) if variable == "intensity" else np.inf

    def sizes(self, variable: str) -> Sizes:
        step = self.definition.step
        if variable != "duration":
            return Sizes.above(self.values[variable], self.censored[variable], self.definition.threshold)
        shortest = max(np.ceil(self.definition.min_duration / step), 1)
        return Sizes(self.values[variable], self.censored[variable], float((shortest - 1) * step), step)


def resample(record: EpisodeRecord, resamples: int, rng: np.random.Generator) -> Sample:
    """Draw whole blocks of watched time, each with the episodes that start in it.

    If few blocks hold episodes, their resamples would be near copies of each other. The blocks then vary the
    rate alone, and single episodes are drawn for the rest.
    """
    watched, count = len(record.watched), len(record.episodes)
    size = min(max(round(watched * record.definition.step / 24 / BLOCK_DAYS), FEWEST_BLOCKS), watched)
    blocks = record.places * size // watched
    counts = resample_counts(size, resamples, rng)
    rates = counts @ np.bincount(blocks, record.shares, size) / record.years
    if np.unique(blocks).size < FEWEST_BLOCKS // 2:
        blocks, counts = np.arange(count), resample_counts(count, resamples, rng)
    values = {name: record.episodes[name].to_numpy(float) for name in VARIABLES}
    return Sample(
        record.definition,
        values,
        record.censored,
        record.shares,
        blocks,
        counts,
        rates,
        np.zeros(count),
        np.zeros(resamples + 1),
    )
