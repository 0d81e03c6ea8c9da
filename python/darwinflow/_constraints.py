"""Constraints, in SciPy's forms."""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray


@dataclass(frozen=True)
class Constraint:
    """`lb <= fun(x) <= ub`. Where the two are equal, the value may be off by `tolerance`."""

    fun: Callable[[Any], ArrayLike]
    lb: ArrayLike = -math.inf
    ub: ArrayLike = math.inf
    tolerance: float = 1e-6

    def excesses(self, values: NDArray[np.float64]) -> tuple[NDArray[np.float64], list[float | None]]:
        """How far each row of `values` lies beyond each limit, and the tolerance of each limit that is an equality."""
        low, high = (np.broadcast_to(np.asarray(end, dtype=float), values.shape[1:]) for end in (self.lb, self.ub))
        is_equal = low == high
        above, below = np.isfinite(high), np.isfinite(low) & ~is_equal
        tolerances = [self.tolerance if own else None for own in is_equal[above]] + [None] * int(below.sum())
        return np.hstack([values[:, above] - high[above], low[below] - values[:, below]]), tolerances


def constraints_of(stated: Any) -> list[Constraint]:
    several = isinstance(stated, Iterable) and not isinstance(stated, Mapping)
    return [_constraint(own) for own in (stated if several else [] if stated is None else [stated])]


def _constraint(stated: Any) -> Constraint:
    if isinstance(stated, Mapping) and stated.get("type") in ("eq", "ineq") and "fun" in stated:
        fun = partial(_with_arguments, stated["fun"], stated.get("args", ()))
        return Constraint(fun, 0, 0 if stated["type"] == "eq" else math.inf)
    if hasattr(stated, "A"):
        return Constraint(partial(_product, stated.A), stated.lb, stated.ub)
    if hasattr(stated, "fun") and np.isfinite(np.append(stated.lb, stated.ub)).any():
        return stated if isinstance(stated, Constraint) else Constraint(stated.fun, stated.lb, stated.ub)
    # A bare function means g(x) >= 0 to SciPy and g(x) <= 0 to pymoo and Optuna, so a guess could be silently wrong.
    cure = "write darwinflow.Constraint(g, ub=0) for g(x) <= 0, or lb=0 for g(x) >= 0"
    raise ValueError(f"the constraint {stated!r:.60} does not say where its limit is\n  help: {cure}")


def _with_arguments(fun: Callable[..., Any], arguments: Iterable[Any], x: Any) -> Any:
    return fun(x, *arguments)


def _product(matrix: Any, x: Any) -> Any:
    if not isinstance(x, np.ndarray):
        raise ValueError("a `LinearConstraint` needs a point that is an array\n  help: use darwinflow.Constraint")
    return (matrix @ x.T).T
