"""Schedules, storage plans and cloud plans. Each is shorthand for an experiment."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from . import _core
from ._experiments import perform
from ._inputs import Inputs, original_ids
from ._results import PathLike, Result, Scratch, Table

R = TypeVar("R", bound=Result)


class ScheduleResult(Result):
    """A schedule that has passed an independent check. Times are in seconds."""

    makespan: float
    #: Each task's `id`, `machine`, `start` and `finish`. `to_pandas()` makes a DataFrame of it.
    tasks: Table

    def __init__(self, outcome: _core.Outcome, place: Scratch | Path, workflow: Any) -> None:
        super().__init__(outcome, place)
        tasks = self.data.get("tasks") or []
        if originals := original_ids(workflow, {task["id"] for task in tasks}):
            tasks = [{**task, "id": originals[task["id"]]} for task in tasks]
        self.tasks = Table(tasks)


def _solve(wrap: Callable[..., R], family: str, given: Mapping[str, Any], settings: dict[str, Any]) -> R:
    inputs = Inputs()
    table = {key: inputs.path(key, value) for key, value in given.items()}
    # These may stand together here, where an override of one would drop the other.
    table.update({key: settings.pop(key) for key in ("machines", "cores") if key in settings})
    if (edges := settings.pop("edges", None)) is not None:
        table["reading"] = {"edges": inputs.path("edges", edges)}
    return perform(wrap, "run", {"name": family, family: table}, inputs.texts, **settings)


def schedule(
    workflow: Any,
    machines: int | Sequence[int] | None = None,
    *,
    platform: Any = None,
    algorithm: str | None = None,
    out: PathLike | None = None,
    **settings: Any,
) -> ScheduleResult:
    """Schedules a workflow for the least makespan.

    Args:
        workflow: A path, a networkx `DiGraph`, a DataFrame with a row for each task, or a dict in the native format.
        machines: A number of identical machines.
        platform: A platform's file, or a dict of the same shape.
        algorithm: `memetic` by default; also `heft`, `hga`, `all` and others.
        **settings: `edges`, a second DataFrame or file; any key of `[schedule]`, `[search]` or `[stop]`, such as
            `cores`, `seed` or `time_limit`; and the arguments of `run`.
    """
    given = {"workflow": workflow, "platform": platform}
    settings.update(machines=machines, algorithm=algorithm, out=out)
    return _solve(partial(ScheduleResult, workflow=workflow), "schedule", given, settings)


def cloud(workflow: Any, catalog: Any, *, out: PathLike | None = None, **settings: Any) -> ScheduleResult:
    """Chooses which machines to rent for a workflow, under a `deadline` or a `budget`.

    The `catalog` is a file, or a dict of the same shape. The rest is as for `schedule`, with the keys of `[cloud]`.
    """
    given = {"workflow": workflow, "catalog": catalog}
    return _solve(partial(ScheduleResult, workflow=workflow), "cloud", given, {"out": out, **settings})


def storage(dataflow: Any, *, out: PathLike | None = None, **settings: Any) -> Result:
    """Chooses which datasets to keep, and which to make again when they are needed.

    Args:
        dataflow: A file, a pipeline's folder, or a dict in the native format.
        **settings: Any key of `[storage]`, `[search]` or `[stop]`, such as `pin`; and the arguments of `run`.
    """
    return _solve(Result, "storage", {"dataflow": dataflow}, {"out": out, **settings})
