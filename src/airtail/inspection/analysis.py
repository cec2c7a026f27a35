"""The inspect command: from observations to an account of them."""

from airtail.errors import TooLittleData, listing
from airtail.inspection.tables import InspectionTables
from airtail.observations import Observations
from airtail.observations.collection import long_table
from airtail.observations.labels import INDEX_NAMES
from airtail.options.inspection import InspectOptions
from airtail.options.signatures import takes
from airtail.reader.weather import with_weather


@takes(InspectOptions)
def inspect_observations(observations: Observations, options: InspectOptions) -> InspectionTables:
    observations = with_weather(observations, options.weather)
    return InspectionTables(
        source=observations,
        notes=[*_quality(observations), *observations.weather.notes],
        summary=observations.summary,
        weather=observations.weather.summary,
        account=observations.account,
        observations=long_table(observations),
    )


def _quality(observations: Observations) -> list[str]:
    """What an analysis of these data would leave out or lack."""
    notes: list[str] = []
    for pollutant in observations.pollutants:
        try:
            notes += observations.panel(pollutant).notes
        except TooLittleData as error:
            notes.append(str(error))
    unitless = [
        record.pollutant
        for record in observations.records
        if not record.unit and record.pollutant not in INDEX_NAMES
    ]
    if unitless:
        notes.append(f"No unit is stated for {listing(dict.fromkeys(unitless))}; --unit states one.")
    return notes
