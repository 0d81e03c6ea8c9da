"""Evaluating the points that the engine asks for."""

from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._constraints import Constraint
from ._spaces import Packed, Space
from ._workers import Submit


@dataclass
class Fitness:
    """The user's function with its arguments and constraints, as one call that can go to another process."""

    fun: Callable[..., Any]
    args: tuple[Any, ...]
    constraints: list[Constraint]

    def __call__(self, x: Any) -> Any:
        if not self.constraints:
            return self.fun(x, *self.args)
        limited = [_kept(constraint.fun(x)) for constraint in self.constraints]
        return self.fun(x, *self.args), *limited


def _kept(value: Any) -> Any:
    """A result that stays as it is, even if the function reuses its array or changes the point that it is a view of."""
    if isinstance(value, tuple):
        return tuple(map(_kept, value))
    return value.copy() if isinstance(value, np.ndarray | list) else value


def matrix(results: Any, columns: int | None = None) -> NDArray[np.float64]:
    """A row of numbers for each result. With `columns`, that is the number of objectives."""
    try:
        numbers = np.asarray(results)
    except ValueError:
        numbers = np.empty(0, dtype=object)
    if numbers.dtype.kind not in "fiub":
        rows = [_row(result) for result in results]
        width = columns or max(map(len, rows))
        # One NaN marks a failure, however many values were due.
        rows = [row * width if len(row) == 1 and not np.isfinite(row[0]) else row for row in rows]
        if len(set(map(len, rows))) > 1:
            raise ValueError("the function returned more values at one point than at another\n  help: return as many")
        numbers = np.array(rows)
    numbers = numbers.astype(float, copy=False).reshape(len(numbers), -1)
    if columns and numbers.shape[1] != columns:
        if numbers.shape[1] == 1 and not np.isfinite(numbers).any():
            return numbers.repeat(columns, axis=1)
        cure = f"return {columns}, or give objectives={numbers.shape[1]}"
        raise ValueError(f"the function returned {numbers.shape[1]} values for a point\n  help: {cure}")
    return numbers


def _row(result: Any) -> list[float]:
    values = np.asarray(result, dtype=object).ravel().tolist()
    if not values or not all(hasattr(value, "__float__") and not isinstance(value, complex) for value in values):
        raise ValueError(f"the function returned {result!r:.60}\n  help: return a number, or NaN for a failure")
    return [float(value) for value in values]


class Evaluator:
    """Answers the engine's requests. Results go back in the order in which the points came."""

    def __init__(self, fitness: Fitness, space: Space, objectives: int, submit: Submit | None) -> None:
        self.fitness = fitness
        self.space = space
        self.objectives = objectives
        self.submit = submit
        # Points that wait for their turn, or futures.
        self.under_way: deque[Any] = deque()
        self.are_rows_points = False

    def one_by_one(self, reply: _core.Reply, packed: Packed, wanted: int) -> None:
        fitness, take = self.fitness, self.under_way.popleft
        call = fitness if fitness.args or fitness.constraints else fitness.fun
        points, results = self.space.points(packed), []
        try:
            if self.submit:
                self.under_way.extend(self.submit(0, point) for point in points)
                for _ in range(wanted):
                    results.append(self.under_way[0].result())
                    take()
            else:
                self.under_way.extend(points)
                for _ in range(wanted):
                    value = call(take())
                    results.append(value if isinstance(value, float) else _kept(value))
        finally:
            # What came before an exception counts for the best so far.
            if results:
                self._send(reply, list(zip(*results, strict=True)) if fitness.constraints else [results])

    def vectorized(self, reply: _core.Reply, packed: Packed, wanted: int) -> None:
        batch = self.space.batch(packed)
        # A function that takes columns for points, as SciPy's do, would go unnoticed on a square array.
        is_square = isinstance(batch, np.ndarray) and batch.shape[0] == batch.shape[1] > 1
        if is_square and not self.are_rows_points:
            parts = zip(self._of_batch(batch[:1], 1), self._of_batch(batch[1:], wanted - 1), strict=True)
            self._send(reply, [np.vstack(part) for part in parts])
        else:
            self._send(reply, self._of_batch(batch, wanted))
        self.are_rows_points = True

    def _of_batch(self, batch: Any, count: int) -> list[NDArray[np.float64]]:
        returned = self.fitness(batch)
        parts = list(returned) if self.fitness.constraints else [returned]
        if isinstance(parts[0], tuple | list) and len(parts[0]) == self.objectives:
            if all(isinstance(column, np.ndarray) and column.shape == (count,) for column in parts[0]):
                parts[0] = np.column_stack(parts[0])
        for part in parts:
            if np.shape(part)[:1] != (count,):
                cure = "it gets a row for each point, and must return a value or a row for each"
                raise ValueError(
                    f"a vectorized function gave shape {np.shape(part)} for {count} points\n  help: {cure}"
                )
        return [matrix(part) for part in parts]

    def _send(self, reply: _core.Reply, parts: Sequence[Any]) -> None:
        """`parts` has the objectives' values, and then each constraint's."""
        numbers, tolerances = matrix(parts[0], self.objectives), []
        for constraint, values in zip(self.fitness.constraints, parts[1:], strict=True):
            excesses, own = constraint.excesses(matrix(values))
            numbers = np.hstack([numbers, excesses])
            tolerances += own
        reply.send(numbers.tobytes(), tolerances)

    def abandon(self) -> None:
        """Cancels what has not started yet on a user's executor."""
        if self.submit:
            for future in self.under_way:
                future.cancel()
