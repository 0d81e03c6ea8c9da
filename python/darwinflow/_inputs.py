"""Graphs, DataFrames and dicts as the files that the engine reads."""

import json
import math
import os
from collections.abc import Mapping
from datetime import timedelta
from typing import Any

from . import _toml

# A folder that does not exist, so that no name is that of a real file.
FOLDER = "(memory)"


class Inputs:
    """The inputs of one call that are not on disk. A results folder gets a copy of each."""

    def __init__(self) -> None:
        self.texts: dict[str, str] = {}

    def path(self, stem: str, given: Any) -> Any:
        """The path under which the engine finds an input. A list of inputs gives a list."""
        if given is None or isinstance(given, str | os.PathLike):
            return given
        if isinstance(given, list | tuple) and stem == "platform":
            return [self.path(f"{stem}-{number}", own) for number, own in enumerate(given, 1)]
        if stem == "edges" and not hasattr(given, "to_csv"):
            raise ValueError(f"{given!r:.60} is no table of edges\n  help: give a DataFrame with `source` and `target`")
        if hasattr(given, "is_directed"):
            name, text = f"{stem}.json", _node_link(given)
        elif hasattr(given, "to_csv") and hasattr(given, "columns"):
            name, text = f"{stem}.csv", _csv(given)
        elif isinstance(given, Mapping) and given.keys() & {"tasks", "nodes", "workflow", "task_graph"}:
            name, text = f"{stem}.json", _json(given)
        elif isinstance(given, Mapping):
            name, text = f"{stem}.toml", _toml.document(given)
        else:
            raise ValueError(
                f"{given!r:.60} is no {stem}\n  help: give a path, a networkx graph, a DataFrame or a dict"
            )
        self.texts[f"{FOLDER}/{name}"] = text
        return f"{FOLDER}/{name}"


def original_ids(workflow: Any, ids: set[str]) -> dict[str, Any]:
    """The caller's own object for each task's id, which the engine knows only as text."""
    columns = []
    if hasattr(workflow, "is_directed"):
        columns = [list(workflow.nodes)]
    elif hasattr(workflow, "to_csv"):
        columns = [workflow.index.tolist(), *(column.tolist() for _, column in workflow.items())]
    for column in columns:
        if (originals := {str(own): own for own in column}).keys() == ids:
            return originals
    return {}


def _plain(value: Any) -> Any:
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {str(key): _plain(own) for key, own in value.items()}
    if isinstance(value, list | tuple):
        # In a list of times, null marks a machine that cannot run the task.
        return [None if isinstance(own, float) and own == math.inf else _plain(own) for own in value]
    if isinstance(value, timedelta):
        return f"{value.total_seconds()} s"
    return str(value) if isinstance(value, float) and not math.isfinite(value) else value


def _json(value: Any) -> str:
    return json.dumps(_plain(value), default=str)


def _node_link(graph: Any) -> str:
    nodes = [{**attributes, "id": str(node)} for node, attributes in graph.nodes(data=True)]
    edges = [{**attributes, "source": str(a), "target": str(b)} for a, b, attributes in graph.edges(data=True)]
    return _json({"directed": graph.is_directed(), "nodes": nodes, "edges": edges})


def _csv(frame: Any) -> str:
    def cell(value: Any) -> Any:
        if isinstance(value, set | frozenset):
            value = sorted(value, key=str)
        if isinstance(value, list | tuple) or getattr(value, "shape", ()) != ():
            return ";".join(map(str, value))
        return f"{value.total_seconds()} s" if isinstance(value, timedelta) else value

    frame = frame.apply(lambda column: column.astype(object).map(cell) if column.dtype.kind in "Om" else column)
    # An index of bare numbers is only what is left of the rows' order, unless the tasks have no other names.
    if {str(name).lower() for name in frame.columns} <= {"runtime", "duration", "parents", "cores", "memory"}:
        frame = frame.rename_axis(frame.index.name or "id")
    has_ids = frame.index.name is not None or frame.index.dtype.kind not in "iu"
    return str(frame.to_csv(index=has_ids))
