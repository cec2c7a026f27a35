"""Numerical tools that know nothing of air quality."""

import numpy as np

type Array = np.ndarray
type Seed = int | np.random.SeedSequence | np.random.Generator | None
#: A table without pandas: cheap to build, join and send between processes.
type Columns = dict[str, Array]
