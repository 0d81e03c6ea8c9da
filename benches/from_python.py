"""The Python package beside DEAP, pymoo and SAGA, with the same Python fitness and the same number of evaluations.

python3 -m venv target/peers && target/peers/bin/pip install . deap pymoo
target/peers/bin/python benches/from_python.py genetic
python3.12 -m venv target/saga && target/saga/bin/pip install . anrg-saga ortools
target/saga/bin/python benches/from_python.py heft
"""

import random
import statistics
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from measure import PLATFORMS
from sets import pegasus

import darwinflow

POPULATION = 100
EVALUATIONS = 20_000
TURNS = 5


@dataclass
class Case:
    """A fitness that takes one point or a row for each. That for DEAP gets a NumPy array too."""

    name: str
    kind: str
    size: int
    fitness: Callable[[Any], Any]


def rastrigin(x: Any) -> Any:
    return (x * x - 10 * np.cos(2 * np.pi * x) + 10).sum(axis=-1)


CITIES = np.random.default_rng(1).random((50, 2))
DISTANCES = np.linalg.norm(CITIES[:, None] - CITIES, axis=-1)
CASES = [
    Case("sphere, 30", "reals", 30, lambda x: (x * x).sum(axis=-1)),
    Case("Rastrigin, 30", "reals", 30, rastrigin),
    Case("OneMax, 1,000", "bits", 1000, lambda x: 1000 - x.sum(axis=-1)),
    Case("path, 50", "order", 50, lambda x: DISTANCES[x[..., :-1], x[..., 1:]].sum(axis=-1)),
]


def ours(case: Case, seed: int, vectorized: bool = False) -> float:
    spaces: dict[str, Any] = {
        "reals": [(-5.12, 5.12)] * case.size,
        "bits": darwinflow.Bitstream(case.size),
        "order": darwinflow.Permutation(case.size),
    }
    fitness = (lambda chromosome: case.fitness(chromosome.bits)) if case.kind == "bits" else case.fitness
    settings: dict[str, Any] = {"population": POPULATION, "evaluations": EVALUATIONS, "seed": seed}
    return float(darwinflow.minimize(fitness, spaces[case.kind], vectorized=vectorized, **settings).fun)


def with_deap(case: Case, seed: int) -> float:
    """Its usual loop and operators. Individuals are copied by slicing, which is quicker than its default."""
    from deap import algorithms, base, tools

    class Fitness(base.Fitness):  # type: ignore[misc]
        weights = (-1.0,)

    class Individual(list[Any]):
        def __init__(self, genes: Any, values: tuple[float, ...] = ()) -> None:
            super().__init__(genes)
            self.fitness = Fitness(values)

    random.seed(seed)
    box, size, toolbox = {"low": -5.12, "up": 5.12}, case.size, base.Toolbox()
    operators: dict[str, tuple[Callable[[], Any], Any, Any]] = {
        "reals": (
            lambda: [random.uniform(-5.12, 5.12) for _ in range(size)],
            partial(tools.cxSimulatedBinaryBounded, eta=15, **box),
            partial(tools.mutPolynomialBounded, eta=20, indpb=1 / size, **box),
        ),
        "bits": (
            lambda: [random.getrandbits(1) for _ in range(size)],
            partial(tools.cxUniform, indpb=0.5),
            partial(tools.mutFlipBit, indpb=1 / size),
        ),
        "order": (
            lambda: random.sample(range(size), size),
            tools.cxOrdered,
            partial(tools.mutShuffleIndexes, indpb=0.3 / size),
        ),
    }
    new, toolbox.mate, toolbox.mutate = operators[case.kind]
    toolbox.clone = lambda own: Individual(own, own.fitness.values)
    toolbox.evaluate = lambda own: (float(case.fitness(np.array(own))),)
    toolbox.select = partial(tools.selTournament, tournsize=2)
    population, best = [Individual(new()) for _ in range(POPULATION)], tools.HallOfFame(1)
    # Every child is mutated, so each generation takes as many evaluations as there are individuals.
    algorithms.eaSimple(population, toolbox, 0.9, 1.0, EVALUATIONS // POPULATION - 1, halloffame=best, verbose=False)
    return float(best[0].fitness.values[0])


def with_pymoo(case: Case, seed: int, vectorized: bool = False) -> float:
    """Its GA, without the search for duplicates, which would only slow it."""
    from pymoo.algorithms.soo.nonconvex.ga import GA
    from pymoo.core.problem import ElementwiseProblem, Problem
    from pymoo.operators.crossover import ox, ux
    from pymoo.operators.mutation import bitflip, inversion
    from pymoo.operators.sampling import rnd
    from pymoo.optimize import minimize

    class Own(Problem if vectorized else ElementwiseProblem):  # type: ignore[misc]
        def _evaluate(self, x: Any, out: dict[str, Any], *_: Any, **__: Any) -> None:
            out["F"] = case.fitness(x)

    operators = {
        "reals": (),
        "bits": (rnd.BinaryRandomSampling(), ux.UniformCrossover(), bitflip.BitflipMutation()),
        "order": (rnd.PermutationRandomSampling(), ox.OrderCrossover(), inversion.InversionMutation()),
    }[case.kind]
    named = dict(zip(("sampling", "crossover", "mutation"), operators, strict=False))
    algorithm = GA(pop_size=POPULATION, eliminate_duplicates=False, **named)
    return float(minimize(Own(n_var=case.size, xl=-5.12, xu=5.12), algorithm, ("n_eval", EVALUATIONS), seed=seed).F[0])


def timed(work: Callable[[], float | None]) -> tuple[float, float]:
    began = time.perf_counter()
    value = work()
    return time.perf_counter() - began, value or 0


def genetic() -> None:
    sides: dict[str, Callable[[Case, int], float]] = {
        "ours": ours,
        "DEAP": with_deap,
        "pymoo": with_pymoo,
        "ours, vectorized": partial(ours, vectorized=True),
        "pymoo, vectorized": partial(with_pymoo, vectorized=True),
    }
    print("| problem | ours | DEAP over ours | pymoo over ours | both vectorized | best: ours, DEAP, pymoo |")
    for case in CASES:
        turns = [[timed(partial(side, case, seed)) for side in sides.values()] for seed in range(TURNS)]
        (own, deap, pymoo, own_rows, pymoo_rows), best = np.median(turns, axis=0).T
        ratios = f"{deap / own:.0f} | {pymoo / own:.0f} | {pymoo_rows / own_rows:.0f}"
        print(
            f"| {case.name} | {own * 1e3:.0f} ms | {ratios} | {', '.join(f'{v:.3g}' for v in best[:3])} |", flush=True
        )


def heft() -> None:
    """Our time is that of the whole call, which reads the file. SAGA's is that of its scheduler alone."""
    from peers import load, saga_heft

    workflow = next(path for path in pegasus() if path.stem == "Montage_1000")
    for platform in (PLATFORMS / "mixed4.toml", PLATFORMS / "mixed16.toml"):
        case = load(workflow, platform)
        call = partial(darwinflow.schedule, workflow, platform=platform, algorithm="heft")
        turns = [(saga_heft(case)[1], timed(lambda call=call: call().makespan)[0]) for _ in range(TURNS)]  # type: ignore[misc]
        theirs, own = map(statistics.median, zip(*turns, strict=True))
        print(f"{platform.stem}: SAGA {theirs * 1e3:.0f} ms, ours {own * 1e3:.1f} ms, {theirs / own:.0f} times")


if __name__ == "__main__":
    {"genetic": genetic, "heft": heft}[sys.argv[1]]()
