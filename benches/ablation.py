"""The memetic search without each of its parts, at equal time, on graphs that played no part in tuning it.

cargo build --release && python3 benches/ablation.py [SECONDS] [PART]
"""

import math
import statistics
import sys
import tempfile
from collections import Counter
from pathlib import Path

from measure import BINARY, PLATFORMS, Command, run

SECONDS = float(sys.argv[1]) if sys.argv[1:] else 0.5
SEEDS = (1, 2, 3) if SECONDS < 1 else (1,)
VARIANTS = {
    "annealing": ["annealing=false"],
    "tabu search": ["tabu_search=false"],
    "smoothing": ["smoothing=false"],
    "crossover": ["crossover_rate=0"],
    "repacking": ["mutation_rate=0"],
    "heuristic seeds": ["heuristic_seeds=false"],
    "critical focus": ["critical_focus=false"],
}


def cases(folder: str) -> list[Command]:
    shapes = [("random", 150, 8), ("random", 500, 16), ("random", 3000, 16), ("gaussian", 300, 8), ("fft", 223, 8)]
    made: list[tuple[Command, Command]] = [
        ([kind, "--tasks", tasks, "--machines", machines, "--ccr", ccr], [])
        for kind, tasks, machines in shapes
        for ccr in (0.3, 1, 5)
    ]
    for kind in ("montage", "cybershake", "epigenomics", "ligo", "sipht"):
        made.append(([kind, "--tasks", 300], ["--platform", PLATFORMS / "mixed8.toml"]))
    commands: list[Command] = []
    for index, (shape, platform) in enumerate(made):
        path = Path(folder) / f"{index}.json"
        run([BINARY, "generate", *shape, "--seed", 100 + index, "--out", path])
        commands.append([BINARY, "schedule", path, *platform, "--threads", 2, "--json"])
    return commands


def signed_rank_p(differences: list[float]) -> float:
    """Wilcoxon's exact two-sided test."""
    ranked = sorted((own for own in differences if abs(own) > 1e-7), key=abs)
    ways = Counter({0: 1})
    for rank in range(1, len(ranked) + 1):
        ways += Counter({total + rank: count for total, count in ways.items()})
    least = min(sum(rank for rank, own in enumerate(ranked, 1) if sign * own > 0) for sign in (1, -1))
    return min(1.0, 2 * sum(count for total, count in ways.items() if total <= least) / ways.total())


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        commands = cases(folder)

        def makespans(*flags: str) -> list[float]:
            """Each graph's mean over the seeds."""
            timed: list[Command] = [[*command, "--time-limit", f"{SECONDS}s", *flags] for command in commands]
            return [statistics.mean(run([*c, "--seed", seed]).result()["makespan"] for seed in SEEDS) for c in timed]

        whole = makespans()
        rows = [(part, [f"--set={key}" for key in keys]) for part, keys in VARIANTS.items()]
        rows += [("everything (HEFT)", ["--algorithm=heft"])]
        rows = [row for row in rows if sys.argv[2:] in ([], [row[0]])]
        print(f"{'without':24}{'longer by, %':>14}{'standard error':>16}{'longer in':>11}{'shorter in':>12}{'p':>8}")
        for part, flags in rows:
            losses = [100 * (makespan / full - 1) for makespan, full in zip(makespans(*flags), whole, strict=True)]
            error = statistics.stdev(losses) / math.sqrt(len(losses))
            longer, shorter = sum(loss > 1e-7 for loss in losses), sum(loss < -1e-7 for loss in losses)
            print(f"{part:24}{statistics.mean(losses):14.2f}{error:16.2f}{longer:11}{shorter:12}", end="")
            print(f"{signed_rank_p(losses):8.4f}", flush=True)


if __name__ == "__main__":
    main()
