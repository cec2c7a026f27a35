"""The registry: a row for each command that takes monitoring files."""

from collections.abc import Mapping
from dataclasses import dataclass
from importlib import import_module
from pkgutil import resolve_name
from typing import Any

from airtail.options.base import Options
from airtail.options.dynamics import DynamicsOptions
from airtail.options.episodes import EpisodeOptions
from airtail.options.forecast import ForecastOptions
from airtail.options.index import IndexOptions
from airtail.options.inspection import InspectOptions
from airtail.options.limits import LimitOptions
from airtail.options.network import NetworkOptions
from airtail.options.trends import TrendOptions
lazy from airtail.core.chapter import Chapter
lazy from airtail.observations import Observations
lazy from airtail.pipeline.suggestion import FirstLook


@dataclass(frozen=True)
class Analysis:
    """`function` is written package.analysis:name. Its package loads only when the command runs.

    `main` names, parted by spaces, the few options that most people need.
    """

    name: str
    question: str
    options: type[Options]
    function: str
    writes_unasked: bool = True
    main: str = ""

    @property
    def package(self) -> str:
        return self.function.partition(":")[0].removesuffix(".analysis")

    @property
    def chapter_module(self) -> str:
        return f"{self.package}.present.chapter"

    def chapter(self, observations: Observations, given: Mapping[str, Any]) -> Chapter:
        return import_module(self.chapter_module).chapter(resolve_name(self.function)(observations, **given))

    def suggested(self, look: FirstLook) -> Mapping[str, Any] | None:
        """Its options in a new study file, or None if it does not offer itself for these data."""
        suggest = getattr(import_module(f"{self.package}.analysis"), "suggest", None)
        return suggest(look) if suggest else None

    def reading(self, given: Mapping[str, Any]) -> Mapping[str, Any]:
        """The reading options that it needs, given its own."""
        reading = getattr(import_module(f"{self.package}.analysis"), "reading", None)
        return {"pollutant": given.get("pollutant"), **(reading(given) if reading else {})}


ANALYSES = {
    analysis.name: analysis
    for analysis in (
        Analysis(
            "inspect",
            "What was read, and what was left out and why.",
            InspectOptions,
            "airtail.inspection.analysis:inspect_observations",
            main="pollutant timezone unit",
            writes_unasked=False,
        ),
        Analysis(
            "index",
            "An air quality index, with its categories.",
            IndexOptions,
            "airtail.indices.analysis:compute_index",
            main="standard station",
        ),
        Analysis(
            "limits",
            "Whether the legal limits were met, and the chance of a breach next year.",
            LimitOptions,
            "airtail.limits.analysis:analyse_limits",
            main="standard pollutant station",
        ),
        Analysis(
            "trends",
            "Whether the air got better or the weather did, and which weather brings the extremes.",
            TrendOptions,
            "airtail.trends.analysis:analyse_trends",
            main="pollutant threshold station change weather",
        ),
        Analysis(
            "episodes",
            "How long, severe and intense episodes get, and how often.",
            EpisodeOptions,
            "airtail.episodes.analysis:analyse_episodes",
            main="pollutant threshold station query",
        ),
        Analysis(
            "dynamics",
            "Which pollutants go extreme together, and how that changes over time.",
            DynamicsOptions,
            "airtail.dynamics.analysis:analyse_dynamics",
            main="base against station limit",
        ),
        Analysis(
            "network",
            "Which stations and cities go extreme together, and which go first.",
            NetworkOptions,
            "airtail.network.analysis:analyse_network",
            main="pollutant stations period",
        ),
        Analysis(
            "forecast",
            "Whether the threshold will be passed in the next two days.",
            ForecastOptions,
            "airtail.forecast.analysis:analyse_forecast",
            main="pollutant threshold stations model",
        ),
    )
}
