"""Symbolic regression beside pyoperon and geppy, in CPU seconds on one thread.

Usage: regression.py [peers|functions]. It needs `pip install pyoperon geppy scikit-learn` and a release build.
"""

import operator
import os
import random
import resource
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import numpy as np
from measure import BINARY, run
from numpy.typing import NDArray

Array: TypeAlias = NDArray[np.float64]
Predictor = Callable[[Array], Array]

POPULATION, GENERATIONS, GENES, HEAD = 500, 50, 4, 7
SEEDS = range(1, 11)


@dataclass
class Problem:
    formula: str
    inputs: int
    low: float
    high: float
    rows: int = 200
    noise: float = 0

    def tables(self, seed: int) -> list[Array]:
        """Training rows, and 1,000 test rows without noise. The target is the last column."""
        generator = np.random.default_rng(seed)
        tables = []
        for rows, noise in [(self.rows, self.noise), (1000, 0)]:
            x = generator.uniform(self.low, self.high, (rows, self.inputs))
            y = eval(self.formula, vars(np) | {f"x{index}": column for index, column in enumerate(x.T)})
            tables.append(np.column_stack([x, y + generator.normal(0, noise, rows)]))
        return tables


FRIEDMAN = Problem("10*sin(pi*x0*x1) + 20*(x2 - 0.5)**2 + 10*x3 + 5*x4", 5, 0, 1, 1000)
QUARTIC = Problem("x0**4 + x0**3 + x0**2 + x0", 1, -1, 1, 20)
# None of these had a part in choosing the defaults.
OTHERS = [
    Problem("sin(x0) + sin(x0 + x0**2)", 1, -1, 1, 20),
    Problem("x0**4 - x0**3 + x1**2/2 - x1", 2, -1, 1, 100),
    Problem("x0*x1*x2*(1/x3 - 1/x4)", 5, 1, 5),
    Problem("x0/(1/x1 + x2/x3)", 4, 1, 5),
    Problem("x0*exp(-x1*x2/x3)", 4, 1, 3),
    Problem("x0 + x1 + 2*sqrt(x0*x1)*cos(x2)", 3, 1, 5),
    Problem("x0*sin(x1*x2/2)**2/sin(x2/2)**2", 3, 1, 3),
    Problem("2*x0*exp(-x1) + x2**2", 6, 0, 3, noise=0.5),
]


def ours(problem: Problem, seed: int, options: str = "") -> dict[str, Any]:
    header = ",".join([*(f"x{index}" for index in range(problem.inputs)), "y"])
    with tempfile.TemporaryDirectory() as folder:
        train, test = Path(folder, "train.csv"), Path(folder, "test.csv")
        for path, table in zip([train, test], problem.tables(seed), strict=True):
            np.savetxt(path, table, delimiter=",", header=header, comments="")
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        flags = f"--target y --threads 1 --json --seed {seed} {options}".split()
        result = run([BINARY, "regress", train, "--test", test, *flags]).result()
    seconds = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
    return result | {"seconds": seconds, "test_r2": -np.inf if result["test_r2"] is None else result["test_r2"]}


def operon(train: Array, seed: int) -> Predictor:
    from pyoperon.sklearn import SymbolicRegressor

    model = SymbolicRegressor(
        allowed_symbols="add,sub,mul,div,square,sqrt,exp,log,sin,cos,constant,variable",
        population_size=POPULATION,
        generations=GENERATIONS,
        optimizer_iterations=5,
        n_threads=1,
        random_state=seed,
    )
    model.fit(train[:, :-1], train[:, -1])
    return lambda x: model.predict(x)


def geppy(train: Array, seed: int) -> Predictor:
    """GEP-RNC over NumPy columns, with the genes summed and linear scaling."""
    import geppy as gep
    from deap import base, creator, tools

    random.seed(seed)
    symbols = gep.PrimitiveSet("main", input_names=[f"x{index}" for index in range(train.shape[1] - 1)])
    for function in [operator.add, operator.sub, operator.mul, np.divide]:
        symbols.add_function(function, 2)
    for unary in [np.sin, np.cos]:
        symbols.add_function(unary, 1)
    symbols.add_rnc_terminal()
    if not hasattr(creator, "Individual"):
        creator.create("Fitness", base.Fitness, weights=(-1,))
        creator.create("Individual", gep.Chromosome, fitness=creator.Fitness)
    x, y = np.ascontiguousarray(train[:, :-1].T), train[:, -1]

    def scaled(individual: object) -> tuple[float, Predictor]:
        function = gep.compile_(individual, symbols)
        values = function(*x) + 0 * y
        centred = values - values.mean()
        slope = centred @ y / (centred @ centred)
        error = np.mean((slope * centred + y.mean() - y) ** 2)
        return error if np.isfinite(error) else 1e30, lambda x: slope * (function(*x.T) - values.mean()) + y.mean()

    def constant() -> float:
        return random.uniform(-3, 3)

    box = gep.Toolbox()
    box.register("evaluate", lambda individual: scaled(individual)[:1])
    box.register("select", tools.selTournament, tournsize=2)
    box.register("mut_uniform", gep.mutate_uniform, pset=symbols, ind_pb=0.044, pb=1)
    box.register("mut_dc", gep.mutate_uniform_dc, ind_pb=0.044, pb=1)
    box.register("mut_constants", gep.mutate_rnc_array_dc, rnc_gen=constant, ind_pb=0.01, pb=1)
    for name in ["invert", "is_transpose", "ris_transpose", "gene_transpose", "invert_dc", "transpose_dc"]:
        box.register(f"mut_{name}", getattr(gep, name), pb=0.1)
    for name, rate in [("one_point", 0.3), ("two_point", 0.3), ("gene", 0.1)]:
        box.register(f"cx_{name}", getattr(gep, f"crossover_{name}"), pb=rate)
    population = [
        creator.Individual(lambda: gep.GeneDc(symbols, HEAD, constant, 5), GENES, lambda *genes: sum(genes))
        for _ in range(POPULATION)
    ]
    best = tools.HallOfFame(1)
    with np.errstate(all="ignore"):
        gep.gep_simple(population, box, n_generations=GENERATIONS, n_elites=1, hall_of_fame=best, verbose=False)
    return scaled(best[0])[1]


def peer(fit: Callable[[Array, int], Predictor], seed: int) -> dict[str, Any]:
    train, test = FRIEDMAN.tables(seed)
    started = time.process_time()
    predict = fit(train, seed)
    seconds = time.process_time() - started
    return {"seconds": seconds, "test_r2": 1 - np.mean((predict(test[:, :-1]) - test[:, -1]) ** 2) / test[:, -1].var()}


def show(name: str, results: list[dict[str, Any]]) -> None:
    seconds, r2 = ([result[key] for result in results] for key in ["seconds", "test_r2"])
    exact = sum(value > 1 - 1e-15 for value in r2)
    print(
        f"{name}: {statistics.median(seconds):.3g} s (longest {max(seconds):.3g}), test R2 {statistics.median(r2):.7g}"
        f" (worst {min(r2):.7g}), exact in {exact} of {len(results)}",
        flush=True,
    )


def main() -> None:
    parts = sys.argv[1:] or ["peers", "functions"]
    if "peers" in parts:
        # Loading them is no part of their time.
        for module in ["pyoperon.sklearn", "geppy"]:
            __import__(module)
        show("darwinflow", [ours(FRIEDMAN, seed) for seed in SEEDS])
        show("pyoperon", [peer(operon, seed) for seed in SEEDS[:2]])
        same = f"--no-fit --population {POPULATION} --generations {GENERATIONS} --set genes={GENES} --set head={HEAD}"
        same += " --functions add,sub,mul,div,sin,cos --set survival=elitism --set elitism=0.002"
        show("darwinflow --no-fit", [ours(FRIEDMAN, seed, same) for seed in SEEDS])
        show("geppy", [peer(geppy, seed) for seed in SEEDS[:2]])
        found = [ours(QUARTIC, seed)["formula"] for seed in SEEDS]
        print(f"the quartic, letter for letter: {found.count(QUARTIC.formula)} of {len(found)}")
    if "functions" in parts:
        for problem in OTHERS:
            show(problem.formula, [ours(problem, seed) for seed in SEEDS[:5]])


if __name__ == "__main__":
    main()
