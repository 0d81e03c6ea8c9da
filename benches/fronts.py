"""NSGA-II beside pymoo's, at equal evaluations. pymoo scores both fronts, by its own functions and its own hypervolume.

cargo build --release && pip install pymoo && python3 benches/fronts.py [SEEDS]
"""

import statistics
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from measure import BINARY, run
from pymoo.algorithms.moo.nsga2 import NSGA2
from pymoo.indicators.hv import HV
from pymoo.optimize import minimize
from pymoo.problems import get_problem

EVALUATIONS = 25_000
RACED = ["zdt1", "zdt2", "zdt3", "dtlz2"]
ONLY_CHECKED = ["zdt4", "zdt6", "dtlz1", "dtlz3", "dtlz4", "dtlz5", "dtlz6", "dtlz7"]


def ours(name: str, seed: int) -> tuple[float, list[float], int]:
    """The hypervolume, once pymoo has confirmed it and every point; the reference point; the number of variables."""
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "front.toml"
        file.write_text(f"[problem]\nkind = '{name}'")
        flags = [f"--seed={seed}", f"--evaluations={EVALUATIONS}", "--threads=1", "--json"]
        result = run([BINARY, "run", file, "--out", Path(folder) / "out", *flags]).result()
    problem = get_problem(name, n_var=result["size"])
    values = problem.evaluate(np.array([point["solution"] for point in result["front"]]))
    assert np.allclose(values, [point["objectives"] for point in result["front"]], rtol=1e-9, atol=1e-11), name
    volume = float(HV(ref_point=np.array(result["reference"]))(values))
    assert abs(volume - result["hypervolume"]) < 1e-9, name
    return volume, result["reference"], result["size"]


def main() -> None:
    seeds = range(1, 1 + (int(sys.argv[1]) if len(sys.argv) > 1 else 10))
    for name in ONLY_CHECKED:
        ours(name, 1)
    print("| problem | our hypervolume | pymoo's | difference | our whole process | pymoo's search |")
    print("| --- | --- | --- | --- | --- | --- |")
    for name in RACED:
        started = time.perf_counter()
        own = [ours(name, seed) for seed in seeds]
        between = time.perf_counter()
        problem, volume = get_problem(name, n_var=own[0][2]), HV(ref_point=np.array(own[0][1]))
        fronts = [minimize(problem, NSGA2(pop_size=100), ("n_eval", EVALUATIONS), seed=seed).F for seed in seeds]
        times = [(end - start) / len(seeds) for start, end in ((started, between), (between, time.perf_counter()))]
        mine, theirs = statistics.median(one[0] for one in own), statistics.median(map(volume, fronts))
        print(
            f"| {name} | {mine:.4f} | {theirs:.4f} | {mine / theirs - 1:+.2%} | {times[0]:.2f} s | {times[1]:.2f} s |"
        )


if __name__ == "__main__":
    main()
