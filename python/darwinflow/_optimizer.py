"""Ask and tell."""

import json
import threading
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _core, _toml
from ._evaluation import matrix
from ._minimize import best_of
from ._spaces import space_of
from ._work import rewording

# Of a pickle. Every later release opens this one.
FORMAT_VERSION = 1


@dataclass(frozen=True, eq=False)
class Trial:
    """A point to evaluate."""

    id: int
    x: Any


def _copied(stated: Any) -> Any:
    """New containers round the same choices, so that a pickle does not see what the caller changes later."""
    if isinstance(stated, Mapping):
        return {key: _copied(own) for key, own in stated.items()}
    return stated.copy() if isinstance(stated, list | np.ndarray) else stated


class Optimizer:
    """Proposes points, and learns from their values. It pickles at any moment, and threads may share it.

    Args:
        bounds: A (low, high) for each variable, or a dict of named parameters, as for `minimize`.
        evaluations: About how many there will be. That only chooses the algorithm: you decide when to stop.
        window: How many points will be under way at once.
        algorithm: Any of `minimize`'s but `ga`.
    """

    def __init__(
        self,
        bounds: ArrayLike | Mapping[str, Any],
        *,
        evaluations: int = 1000,
        seed: int = 1,
        x0: Any = None,
        objectives: int = 1,
        window: int = 1,
        algorithm: str = "auto",
        population: int | None = None,
    ) -> None:
        self._stated = {"bounds": _copied(bounds), "x0": _copied(x0), "objectives": objectives}
        settings = {"seed": seed, "evaluations": evaluations, "window": window, "population": population}
        with rewording():
            assignments = _toml.assignments({"algorithm": algorithm, **settings})
            self._core = _core.Optimizer.start(self._prepare(**self._stated), assignments)

    def _prepare(self, bounds: Any, x0: Any, objectives: int) -> str:
        self._space = space_of(bounds, x0)
        self._objectives = objectives
        self._lock = threading.Lock()
        return self._space.problem(objectives, False, False, 1)

    def ask(self) -> Trial | None:
        """The next point, or `None` once a small space has no more. Any number may be under way."""
        with self._lock:
            asked = self._core.ask()
        return asked and Trial(asked[0], self._space.points(asked[1])[0])

    def tell(self, trial: Trial | int, value: ArrayLike, *, at_most_zero: ArrayLike = ()) -> None:
        """Reports a trial's value, or NaN if it failed. `at_most_zero` has the values of its constraints."""
        if not isinstance(trial, Trial | int | np.integer):
            raise ValueError(f"{trial!r:.60} is no trial\n  help: give what `ask` returned, or its `id`")
        excesses = np.asarray(at_most_zero, dtype=float).ravel()
        numbers = np.append(matrix([value], self._objectives), excesses).tobytes()
        with self._lock, rewording():
            self._core.tell(trial.id if isinstance(trial, Trial) else int(trial), numbers, [None] * len(excesses))

    def _best(self) -> dict[str, Any]:
        with self._lock:
            best: dict[str, Any] = json.loads(self._core.best())
        return best

    @property
    def x(self) -> Any:
        """The best point so far, or the points of the front. It is `None` before any result."""
        return best_of(best, self._space)[0] if (best := self._best())["x"] else None

    @property
    def fun(self) -> Any:
        """The value of `x`."""
        return best_of(best, self._space)[1] if (best := self._best())["x"] else None

    @property
    def maxcv(self) -> float:
        """How far `x` breaks the constraints in all."""
        return float(self._best()["maxcv"])

    @property
    def algorithm(self) -> str:
        """The one that was set or chosen."""
        return str(self._best()["algorithm"])

    def __getstate__(self) -> dict[str, Any]:
        with self._lock:
            return {"format_version": FORMAT_VERSION, "stated": self._stated, "state": self._core.state()}

    def __setstate__(self, saved: dict[str, Any]) -> None:
        if saved["format_version"] > FORMAT_VERSION:
            raise ValueError("a later darwinflow pickled this optimizer\n  help: upgrade to open it")
        self._stated = saved["stated"]
        self._core = _core.Optimizer.restore(self._prepare(**self._stated), saved["state"])
