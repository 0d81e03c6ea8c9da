"""`minimize`."""

from collections.abc import Callable
from concurrent.futures import Executor
from typing import Any

import numpy as np

from . import _core, _toml
from ._constraints import constraints_of
from ._evaluation import Evaluator, Fitness
from ._results import Result
from ._spaces import Bounds, Space, space_of
from ._work import follow
from ._workers import Workers

# The engine cuts values off here, so that its models' squares stay finite.
LARGEST = 1e150
# What stands for the arguments that other libraries have.
INSTEAD = {
    "maximize": "return the negative of your value",
    "integrality": "name the parameters, as in {'count': range(1, 9), 'size': (0, 1)}",
    "maxiter": "give `evaluations`, or `generations`",
    "maxfev": "give `evaluations`",
    "method": "give `algorithm`, such as 'cma-es'",
    "callback": "run the loop yourself, with `Optimizer`",
    "out": "call the result's `save`. For work that must outlast a crash, pickle an `Optimizer` as you go",
    "table": "drop it",
}


class OptimizeResult(Result):
    """The result of `minimize`, with the names that SciPy's has."""

    #: The best point. With several objectives, the points of the front.
    x: Any
    #: Its value. With several objectives, an array with a row for each point of the front.
    fun: Any
    #: How far `x` breaks the constraints in all.
    maxcv: float
    #: The evaluations, and the generations.
    nfev: int
    nit: int
    #: Whether `x` meets the constraints, and the search was not interrupted.
    success: bool
    message: str

    def __init__(self, outcome: _core.Outcome, space: Space) -> None:
        super().__init__(outcome)
        data = self.data
        self.x, self.fun = best_of(data, space)
        self.maxcv, self.nfev, self.nit = data["maxcv"], data["evaluations"], data["generations"]
        self.success = not self.infeasible and data["stop_reason"] != "interrupted"
        self.message = self.infeasible or f"stopped by: {data['stop_reason']}"

    def __getitem__(self, key: str) -> Any:
        return vars(self)[key] if key in vars(self) else super().__getitem__(key)

    def __repr__(self) -> str:
        return f"{self.summary}x         {self.x}" if np.ndim(self.fun) == 0 else self.summary.rstrip()


def best_of(data: dict[str, Any], space: Space) -> tuple[Any, Any]:
    if isinstance(data["fun"], list):
        return space.front(data["x"]), np.array(data["fun"], dtype=float)
    if data["fun"] is not None and abs(data["fun"]) >= LARGEST:
        cure = "scale the function, or take its logarithm. For a failure return NaN"
        raise ValueError(f"the best value lies beyond ±{LARGEST}, where values are not told apart\n  help: {cure}")
    return space.point(data["x"]), data["fun"]


def minimize(
    fun: Callable[..., Any],
    bounds: Bounds,
    *,
    evaluations: int | None = None,
    seed: int | None = None,
    x0: Any = None,
    args: tuple[Any, ...] = (),
    objectives: int = 1,
    constraints: Any = (),
    vectorized: bool = False,
    workers: int | Executor | None = None,
    executor: Executor | None = None,
    progress: bool | None = None,
    **settings: Any,
) -> OptimizeResult:
    """Searches for the point at which `fun(x, *args)` is least.

    Args:
        fun: Returns a number, or one for each of the `objectives`. NaN marks a failure, which ranks last.
        bounds: A (low, high) for each variable, a dict of named parameters, a `Bitstream` or a `Permutation`.
        evaluations: The budget. It is 1,000 by default; the GA has its own.
        seed: Of every random choice. The default is 1.
        x0: A point to try first.
        constraints: `Constraint`s, or any of SciPy's.
        vectorized: Whether `fun` and the constraints take many points at once, a row for each.
        workers: How many processes evaluate points; -1 is one for each core. With `executor`, how many that has.
        executor: Any of `concurrent.futures`' kind, such as Dask's `client.get_executor()`.
        progress: Whether to show it. By default, long work does in a terminal or a notebook.
        **settings: Any key of `[search]` or `[stop]`, such as `algorithm`, `population` or `time_limit`.
    """
    if not callable(fun):
        raise ValueError(f"{fun!r:.60} is no function\n  help: give the function first, and then its bounds")
    if foreign := min(settings.keys() & INSTEAD, default=None):
        raise ValueError(f"`minimize` has no `{foreign}`\n  help: {INSTEAD[foreign]}")
    space, pool = space_of(bounds, x0), Workers(workers, executor)
    if vectorized and (pool.count > 1 or pool.executor):
        raise ValueError("a vectorized function runs in this process\n  help: drop `workers` or `vectorized`")
    fitness = Fitness(fun, args if isinstance(args, tuple) else (args,), constraints_of(constraints))
    problem = space.problem(objectives, bool(fitness.constraints), vectorized, pool.count)
    assignments = _toml.assignments({"evaluations": evaluations, "seed": seed, **settings})
    with pool.calling([fitness]) as submit:
        evaluator = Evaluator(fitness, space, objectives, submit)
        work = _core.Work.minimize(getattr(fun, "__name__", type(fun).__name__), problem, assignments)
        try:
            answer = evaluator.vectorized if vectorized else evaluator.one_by_one
            return follow(work, answer, lambda outcome: OptimizeResult(outcome, space), progress)
        finally:
            evaluator.abandon()
