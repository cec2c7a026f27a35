"""The network for other programs: a graph, and map features."""

from typing import Any

import pandas as pd
lazy import networkx


def graph(centres: pd.DataFrame, links: pd.DataFrame) -> networkx.MultiGraph:
    """Edges have no direction: `lag` is positive where the edge's `city_a` goes first."""
    network = networkx.MultiGraph()
    network.add_nodes_from(zip(centres.index, _known(centres), strict=True))
    network.add_edges_from(
        (link["city_a"], link["city_b"], key, link) for key, link in enumerate(_known(links))
    )
    return network


def features(stations: pd.DataFrame, centres: pd.DataFrame, links: pd.DataFrame) -> dict[str, Any]:
    """A GeoJSON feature collection. The property `kind` is station, city or link."""

    def feature(kind: str, geometry: str, coordinates: list, properties: dict[str, Any]) -> dict[str, Any]:
        shape = {"type": geometry, "coordinates": coordinates}
        return {"type": "Feature", "geometry": shape, "properties": {"kind": kind, **properties}}

    points = [
        feature(kind, "Point", [place.pop("lon"), place.pop("lat")], place)
        for kind, places in [("station", stations), ("city", centres)]
        for place in _known(places.dropna(subset=["lon", "lat"]).reset_index())
    ]
    at = {
        point["properties"]["city"]: point["geometry"]
        for point in points
        if point["properties"]["kind"] == "city"
    }
    lines = [
        feature("link", "LineString", [at[link[end]]["coordinates"] for end in ("city_a", "city_b")], link)
        for link in _known(links[links.distance_km.notna()])
    ]
    return {"type": "FeatureCollection", "features": points + lines}


def _known(table: pd.DataFrame) -> list[dict[str, Any]]:
    """Rows as dictionaries, without the missing values that neither format can hold."""
    rows = table.round(5).to_dict("records")
    return [
        {name: value for name, value in row.items() if value == value and value is not None} for row in rows
    ]
