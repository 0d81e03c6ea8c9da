"""The default search on tours whose distances differ by direction, against a lower bound that HiGHS proves.

cargo build --release && pip install scipy && python3 benches/tours.py

Distances are random, or those of a plane with a random detour, or the waits of a flow shop that allows no waiting.
"""

import itertools
import math
import random
import statistics
import tempfile
import time
from pathlib import Path

import numpy as np
from measure import BINARY, cpu_time, run
from scipy import optimize, sparse

SOLVER_SECONDS = 10

Matrix = list[list[int]]


def drawn(kind: str, cities: int) -> Matrix:
    draw = random.Random(cities)
    if kind == "random":
        return [[draw.randint(1, 1000) for _ in range(cities)] for _ in range(cities)]
    if kind == "plane":
        places = [(draw.uniform(0, 1000), draw.uniform(0, 1000)) for _ in range(cities)]
        return [[round(math.dist(a, b) * draw.uniform(1, 2)) for b in places] for a in places]
    jobs = [[0, *itertools.accumulate(draw.randint(1, 99) for _ in range(10))] for _ in range(cities)]
    return [[max(end - start for end, start in zip(a[1:], b, strict=False)) for b in jobs] for a in jobs]


def lower_bound(distances: Matrix) -> float:
    """Each city is left once and entered once, and every group that an earlier solution kept apart is left.

    Legs are fractions at first, and then whole for as long as the time lasts.
    """
    cities = len(distances)
    tails, heads = np.nonzero(1 - np.eye(cities))
    costs, arcs = np.array(distances)[tails, heads], np.arange(len(tails))
    degrees = sparse.vstack([sparse.csr_array((np.ones(len(arcs)), (ends, arcs))) for ends in (tails, heads)])
    rows = [optimize.LinearConstraint(degrees, 1, 1)]
    bound, is_whole, ends = 0.0, False, time.monotonic() + SOLVER_SECONDS
    while True:
        options = {"presolve": is_whole, "time_limit": max(ends - time.monotonic(), 0.1) if is_whole else math.inf}
        solved = optimize.milp(costs, integrality=is_whole, bounds=(0, 1), constraints=rows, options=options)
        bound = max(bound, solved.mip_dual_bound or 0 if is_whole else solved.fun)
        if not solved.success:
            return math.ceil(bound - 1e-6)
        is_used = solved.x > 1e-6
        support = sparse.csr_array((solved.x[is_used], (tails[is_used], heads[is_used])))
        count, groups = sparse.csgraph.connected_components(support)
        if count == 1 and is_whole:
            return math.ceil(bound - 1e-6)
        is_whole |= count == 1
        for group in range(count if count > 1 else 0):
            # A small group has fewer legs inside it than out of it.
            inside = sparse.csr_array([(groups[tails] == group) & (groups[heads] == group)], dtype=float)
            rows.append(optimize.LinearConstraint(inside, ub=np.sum(groups == group) - 1))


def main() -> None:
    gaps, runs = [], []
    for kind, cities in itertools.product(["random", "plane", "flow shop"], [50, 150, 400]):
        distances = drawn(kind, cities)
        with tempfile.TemporaryDirectory() as folder:
            header = f"TYPE: ATSP\nDIMENSION: {cities}\nEDGE_WEIGHT_TYPE: EXPLICIT\nEDGE_WEIGHT_FORMAT: FULL_MATRIX\n"
            rows = "\n".join(" ".join(map(str, row)) for row in distances)
            (Path(folder) / "tour.atsp").write_text(f"{header}EDGE_WEIGHT_SECTION\n{rows}\nEOF\n")
            (experiment := Path(folder) / "tour.toml").write_text('[problem]\nkind = "tsp"\nfile = "tour.atsp"\n')
            runs.append(run([BINARY, "run", experiment, "--out", Path(folder) / "results", "--json"]))
        tour = [city - 1 for city in runs[-1].result()["solution"]]
        assert sorted(tour) == list(range(cities))
        gaps.append(sum(distances[a][b] for a, b in itertools.pairwise([*tour, tour[0]])) / lower_bound(distances) - 1)
        print(f"{kind}, {cities} cities: {gaps[-1]:.2%} above the bound, in {runs[-1].seconds:.1f} s", flush=True)
    print(f"a median of {statistics.median(gaps):.2%}, and at most {max(gaps):.2%}; {cpu_time(runs)}")


if __name__ == "__main__":
    main()
