"""Copulas: families, fitting and comparison, on arrays."""

from airtail.copulas.comparison import Comparison, compare
from airtail.copulas.copula import Copula
from airtail.copulas.families import (
    BB1,
    BB6,
    BB7,
    BB8,
    SJC,
    Clayton,
    Frank,
    Gaussian,
    Gumbel,
    Independence,
    Joe,
    Student,
    Tawn,
    Tawn1,
    Tawn2,
    from_dict,
)
from airtail.copulas.fitting import Fit, fit, refit
from airtail.copulas.ranks import Ranks, kendall_tau, rank
lazy from airtail.copulas.dynamic import fit_dynamic

__all__ = [
    "BB1",
    "BB6",
    "BB7",
    "BB8",
    "SJC",
    "Clayton",
    "Comparison",
    "Copula",
    "Fit",
    "Frank",
    "Gaussian",
    "Gumbel",
    "Independence",
    "Joe",
    "Ranks",
    "Student",
    "Tawn",
    "Tawn1",
    "Tawn2",
    "compare",
    "fit",
    "fit_dynamic",
    "from_dict",
    "kendall_tau",
    "rank",
    "refit",
]
