"""The reader: from paths or a data frame to observations."""

from dataclasses import replace
from functools import partial

from airtail.errors import AirtailError, TooLittleData
from airtail.numerics.parallel import ALONE, Workers
from airtail.observations.collection import Observations
from airtail.options.reading import ReadOptions
from airtail.options.signatures import takes
from airtail.reader.assembly.records import assemble
from airtail.reader.cells.units import units_by_pollutant
from airtail.reader.cells.zones import zone_named
from airtail.reader.extraction.account import Ledger
from airtail.reader.extraction.extractor import Extractor
from airtail.reader.extraction.idle import idle_options
from airtail.reader.opening.source import Source, open_source
from airtail.reader.structure.header import find_header
from airtail.reader.structure.layout import Layout, load_layout
from airtail.reader.weather import WeatherBeside


@takes(ReadOptions)
def read(source: Source, options: ReadOptions) -> Observations:
    """Read monitoring data. What is unclear in them raises an error that names the option that settles it.

    Parameters
    ----------
    source
        A path, folder or pattern, or a list of them; or a pandas, Polars or Arrow table.

    Returns
    -------
    Observations
        The valid readings, each timed at the start of its interval, with notes on what was assumed and an
        account of what was left out.

    Raises
    ------
    AirtailError
        If a file is missing, damaged, ambiguous or past a size limit, if two readings conflict, or if an
        option is not valid or applies to nothing.
    TooLittleData
        If there is no valid reading.

    Examples
    --------
    >>> import pandas as pd
    >>> frame = pd.DataFrame({"date": "2024-01-01", "hour": [23, 24], "Ozone (ppb)": [31, -999]})
    >>> read(frame, station_name="Alder").to_frame()
                     time station pollutant  value unit
    0 2024-01-01 22:00:00   Alder        O3   31.0  ppb
    """
    observations, idle = read_leniently(source, options)
    if idle:
        raise AirtailError(next(iter(idle.values())))
    return observations


def read_leniently(
    source: Source, options: ReadOptions, workers: Workers = ALONE
) -> tuple[Observations, dict[str, str]]:
    """The observations, and a message for each option that applied to nothing in these files."""
    units_by_pollutant(options.unit)
    if options.timezone:
        zone_named(options.timezone)
    chosen_layout = load_layout(options.layout) if options.layout else None
    layout = (chosen_layout or Layout()).with_options(options)
    files, grids = open_source(
        source,
        replace(options, encoding=layout.encoding, separator=layout.separator),
        partial(find_header, named=layout.named("time") or layout.named("end") or ()),
    )
    grids = workers.ahead(iter(grids)) if len(files) > 1 else grids
    ledger, beside = Ledger(), WeatherBeside()
    pieces = Extractor(options, chosen_layout, [path.name for path in files], ledger, beside.add).extract(
        grids
    )
    records = tuple(assemble(pieces, options, ledger))
    if not records:
        raise TooLittleData("Every reading conflicts with another, so none is left.")
    account = ledger.close()
    observations = Observations(
        records,
        tuple(ledger.notes),
        tuple(files),
        account,
        options.temperature,
        options.encoding,
        beside.assembled(records),
    )
    return observations, dict(idle_options(options, ledger))
