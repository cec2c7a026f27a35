"""Answers about extreme air pollution from monitoring files."""

# Each name loads on first use, so that the command line starts without NumPy and pandas.
lazy from airtail import copulas, dynamics, episodes, forecast, indices, limits, margins, network, trends
lazy from airtail.dynamics import analyse_dynamics
lazy from airtail.episodes import analyse_episodes, find_episodes
lazy from airtail.errors import AirtailError
lazy from airtail.forecast import analyse_forecast
lazy from airtail.limits import analyse_limits
lazy from airtail.network import analyse_network, tail_dependence
lazy from airtail.observations import Observations
lazy from airtail.reader import read
lazy from airtail.trends import analyse_trends

__all__ = [
    "AirtailError",
    "Observations",
    "analyse_dynamics",
    "analyse_episodes",
    "analyse_forecast",
    "analyse_limits",
    "analyse_network",
    "analyse_trends",
    "copulas",
    "dynamics",
    "episodes",
    "find_episodes",
    "forecast",
    "indices",
    "limits",
    "margins",
    "network",
    "read",
    "tail_dependence",
    "trends",
]
