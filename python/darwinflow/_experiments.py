"""Experiments, studies and tunings, from a TOML file or a dict of the same shape."""

import os
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import Executor
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from . import _core, _toml
from ._functions import Function, Functions, defaults_of, name_of
from ._results import PathLike, Result, Scratch
from ._work import follow, installed_command
from ._workers import Workers

R = TypeVar("R", bound=Result)
Settings = PathLike | Mapping[str, Any]


def perform(
    wrap: Callable[[_core.Outcome, Scratch | Path], R],
    command: str,
    subject: Settings,
    embedded: Mapping[str, str],
    /,
    *,
    out: PathLike | None = None,
    force: bool = False,
    progress: bool | None = None,
    workers: int | Executor | None = None,
    executor: Executor | None = None,
    backend: str | None = None,
    partition: str | None = None,
    account: str | None = None,
    qos: str | None = None,
    **settings: Any,
) -> R:
    """Hands one command to the engine. `embedded` has the text of each input that is not on disk."""
    known, pool = Functions(), Workers(workers, executor)
    # A regression has a key of this name too, which lists texts.
    if all(map(callable, settings.get("functions") or ())):
        for function in settings.pop("functions", None) or ():
            known.key_of(function)
    if isinstance(subject, Mapping):
        name, text = command, _toml.document(known.named(subject))
    elif isinstance(subject, str | os.PathLike):
        name, text = os.fspath(subject), None
    else:
        raise ValueError(f"{subject!r:.60} is no experiment\n  help: give the path of a TOML file, or a dict")
    assignments = _toml.assignments(known.named(settings))
    if backend == "slurm" and out is None:
        raise ValueError("work on Slurm needs a folder that its nodes can reach\n  help: give `out`")
    if pool.executor and not known.by_key:
        raise ValueError("an executor runs only Python functions\n  help: give `workers` a number")
    place = Scratch() if out is None else Path(out)
    # Functions take turns in this thread unless there are workers, and a run that waits would seem slow.
    count = pool.count if known.by_key and command != "run" or workers is not None else None
    resources = {"partition": partition, "account": account, "qos": qos}
    request = {
        "command": command,
        "subject": name,
        "text": text,
        "embedded": list(embedded.items()),
        "set": assignments,
        "out": place.path if isinstance(place, Scratch) else place,
        "is_scratch": out is None,
        "force": force,
        "cluster": {"backend": backend, "workers": count, "resources": resources},
    }
    with pool.calling(known.calls()) as submit:
        work = _core.Work.perform(_toml.document(request), known.arguments(), installed_command())
        try:
            return follow(work, partial(known.answer, submit), lambda done: wrap(done, place), progress, known.check)
        except RuntimeError as error:
            # The message names the logs of a command that failed.
            if isinstance(place, Scratch) and place.path in str(error):
                place.remove.detach()
            raise
        finally:
            known.abandon()


def run(experiment: Settings, *, out: PathLike | None = None, force: bool = False, **settings: Any) -> Result:
    """Runs an experiment of any kind.

    Args:
        experiment: A TOML file, or a dict of the same shape. A dict's paths start from the working directory.
        out: The results folder, which gets checkpoints as the work goes on. Without it, `Result.save` writes one later.
        force: Whether to replace a run that `out` holds.
        **settings: Any key of the file, as for `--set`. Also `progress`, `workers`, `backend` and `partition`.
    """
    return perform(Result, "run", experiment, {}, out=out, force=force, **settings)


def study(experiment: Settings, *, out: PathLike | None = None, force: bool = False, **settings: Any) -> Result:
    """Compares configurations over instances and seeds. The arguments are those of `run`.

    A configuration may be a Python function that returns the value to minimize. It gets those of `instance`, `seed`,
    `evaluations`, `time_limit` and the problem's keys that it names as arguments. `workers` or an `executor` runs
    several at once.
    """
    return perform(Result, "study", experiment, {}, out=out, force=force, **settings)


def tune(
    experiment: Settings | Function,
    parameters: Mapping[str, Any] | None = None,
    *,
    out: PathLike | None = None,
    force: bool = False,
    **settings: Any,
) -> Result:
    """Searches for an algorithm's best settings, and tests them against its defaults.

    Args:
        experiment: As for `run`; or a function that returns the value to minimize, as a study's does. The defaults of
            its arguments are the settings to beat.
        parameters: What to tune, in the forms that `minimize` takes. It stands for `[tune.parameters]`.
        **settings: As for `run`, with the keys of `[tune]`, such as `budget` and `instances`.
    """
    from ._spaces import parameter_table

    tables = parameters and {name: parameter_table(name, stated) for name, stated in parameters.items()}
    if callable(experiment):
        if lacking := (tables or {}).keys() - defaults_of(experiment).keys():
            cure = "give the function that argument, with the number or text to beat as its default"
            raise ValueError(f"`{name_of(experiment)}` has no default for `{min(lacking)}`\n  help: {cure}")
        experiment = {"program": {"function": experiment}}
    if isinstance(experiment, Mapping):
        experiment = {
            **experiment,
            "tune": {**experiment.get("tune", {}), **({"parameters": tables} if tables else {})},
        }
    elif tables:
        settings["tune.parameters"] = tables
    return perform(Result, "tune", experiment, {}, out=out, force=force, **settings)


def reproduce(name: str, *, out: PathLike | None = None, force: bool = False, **settings: Any) -> Result:
    """Computes a paper's tables, such as `adfms-table4`. The other arguments are those of `run`."""
    return perform(Result, "reproduce", name, {}, out=out, force=force, **settings)


def resume(folder: PathLike, *, functions: Iterable[Function] = (), **settings: Any) -> Result:
    """Goes on with the work in a results folder, or extends it to a larger budget.

    `functions` are the Python functions of a study or a tuning, in the order in which its settings have them.
    """
    return perform(Result, "resume", folder, {}, out=folder, functions=functions, **settings)
