"""Fit many families to one sample, and rank them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, get_args

import numpy as np
from scipy import special
lazy import pandas as pd

from airtail.copulas.estimation import Model
from airtail.copulas.families import FAMILIES, family_named
from airtail.copulas.fitting import Fit, Sample, fit_models, ranked, tau_of
from airtail.copulas.ranks import Ties
from airtail.copulas.rotated import checked_rotation
from airtail.copulas.search import SearchRange
from airtail.errors import AirtailError, unknown
from airtail.numerics import Array

Criterion = Literal["aic", "bic", "loglik", "vuong", "clarke"]
_LEVEL = 0.05
_DEFAULT = [name for name in FAMILIES if name not in ("tawn", "sjc")]


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """Several fits to one sample, as `compare` returns them.

    A Vuong or Clarke score is wins less losses at the 5% level.

    Attributes
    ----------
    fits
        A fit for each model, in the order in which they were asked for.
    criterion
        What ranks them.
    """

    fits: tuple[Fit, ...]
    criterion: Criterion

    @cached_property
    def best(self) -> Fit:
        """The winner by the criterion. A tie goes to the lower AIC."""
        return self.fits[self._order[0]]

    @cached_property
    def table(self) -> pd.DataFrame:
        """A row a model, the best first."""
        fits = [self.fits[i] for i in self._order]
        values = [[*fit.copula.parameters.values(), np.nan, np.nan, np.nan] for fit in fits]
        return pd.DataFrame(
            {name: [getattr(fit, name) for fit in fits] for name in ("family", "rotation")}
            | {f"par{i + 1}": [row[i] for row in values] for i in range(3)}
            | {"tau": [fit.copula.tau for fit in fits]}
            | {name: [getattr(fit, name) for fit in fits] for name in ("loglik", "aic", "bic")}
            | {name: score[self._order] for name, score in self._scores.items()}
            | {"at_bound": [fit.at_bound for fit in fits], "selected": [fit is self.best for fit in fits]}
        )

    @cached_property
    def _scores(self) -> dict[str, Array]:
        return scores(np.array([fit.pointwise for fit in self.fits]))

    @cached_property
    def _order(self) -> Array:
        if self.criterion in ("vuong", "clarke"):
            cost = -self._scores[self.criterion]
        else:
            cost = np.array([getattr(fit, self.criterion) for fit in self.fits])
        return np.lexsort(
            (np.array([fit.aic for fit in self.fits]), -cost if self.criterion == "loglik" else cost)
        )

    def __repr__(self) -> str:
        return f"Best by {self.criterion}: {self.best.copula}\n{self.table.round(3).to_string(index=False)}"


def compare(
    x: Sample,
    y: Sample,
    families: Iterable[str | tuple[str, int]] | None = None,
    criterion: Criterion = "aic",
    *,
    ties: Ties = "interval",
    search: SearchRange = "wide",
) -> Comparison:
    """Fit several families and rank them.

    Parameters
    ----------
    x, y
        Raw values, or `Ranks`.
    families
        Names, or pairs of a name and a rotation. A bare name is tried rotated by 0 and 180 degrees, or by 90
        and 270 where the sample's tau is negative. The default is every family but the three-parameter Tawn
        and SJC, which makes 22 models.
    criterion
        "aic", "bic", "loglik", "vuong" or "clarke".
    ties, search
        As in `fit`.

    Returns
    -------
    Comparison
        With the `best` fit, and a `table` of all.

    Raises
    ------
    AirtailError
        For a sample that `fit` would refuse, an unknown criterion or family, or no family at all.

    References
    ----------
    Vuong (1989), *Econometrica* 57(2), 307-333.

    Clarke (2007), *Political Analysis* 15, 347-363.

    Examples
    --------
    >>> from airtail import copulas
    >>> x, y = copulas.Frank(-8).sample(500, rng=0).T
    >>> ranking = copulas.compare(x, y, criterion="bic")
    >>> ranking.best.family, len(ranking.table)
    ('frank', 22)
    """
    if criterion not in get_args(Criterion):
        raise unknown("criterion", criterion, get_args(Criterion))
    sample = ranked(x, y, ties)
    tau = tau_of(*sample)
    models = _models(
        [families] if isinstance(families, str) else _DEFAULT if families is None else families, tau
    )
    return Comparison(tuple(fit_models(sample, models, search, tau)), criterion)


def scores(pointwise: Array) -> dict[str, Array]:
    """Vuong's and Clarke's scores from a row of log-likelihoods a model. Fits that coincide draw."""
    count, n = pointwise.shape
    above = np.zeros((count, count), int)
    for start in range(0, n, 8192):
        block = pointwise[:, start : start + 8192]
        above += np.bitwise_count(np.packbits(block[:, None] > block, axis=-1)).sum(-1, dtype=int)
    mean = pointwise.mean(1)
    covariance = pointwise @ pointwise.T / n - np.outer(mean, mean)
    variance = np.add.outer(covariance.diagonal(), covariance.diagonal()) - 2 * covariance
    distinct = variance > 1e-12
    vuong = np.sqrt(n) * np.subtract.outer(mean, mean) >= -special.ndtri(_LEVEL / 2) * np.sqrt(
        np.abs(variance)
    )
    clarke = (above > above.T) & (2 * special.bdtr(above.T, above + above.T, 0.5) <= _LEVEL)
    wins = {"vuong": vuong & distinct, "clarke": clarke & distinct}
    return {name: won.sum(1) - won.sum(0) for name, won in wins.items()}


def _models(families: Iterable[str | tuple[str, int]], tau: float) -> Sequence[Model]:
    models: list[Model] = []
    for choice in families:
        if isinstance(choice, str):
            family = family_named(choice)
            models += [
                (family, rotation)
                for rotation in ((0,) if family.SIGNED else (90, 270) if tau < 0 else (0, 180))
            ]
        else:
            models.append((family_named(choice[0]), checked_rotation(choice[1])))
    if not models:
        raise AirtailError(f"families is empty; choose from {', '.join(FAMILIES)}.")
    return list(dict.fromkeys(models))
