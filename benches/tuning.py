"""Racing, random search and Optuna's TPE tune HGA with the same number of runs. Each winner meets the same new graphs.

cargo build --release && pip install optuna scipy && python3 benches/tuning.py [BUDGET [SEEDS]]
"""

import functools
import itertools
import json
import random
import statistics
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import optuna
import tomllib
from measure import BINARY, ROOT, run
from scipy.stats import mannwhitneyu

CONFIG = ROOT / "configs/tune-hga.toml"
PARAMETERS = tomllib.loads(CONFIG.read_text())["tune"]["parameters"]
THESIS = {
    "population": 100,
    "crossover_rate": 0.8,
    "mutation_rate": 0.02,
    "elitism": 0.1,
    "selection": "tournament",
    "tournament_size": 2,
    "load_balancing": True,
}
WHOLE = {"population", "tournament_size"}
EVALUATIONS = 5000

Settings = dict[str, Any]


def graphs(folder: Path, first_seed: int, copies: int) -> list[Path]:
    folder.mkdir()
    shapes = itertools.product(("random", "gaussian", "fft"), (50, 100), (4, 8), (0.5, 2), range(copies))
    for seed, (kind, tasks, machines, ccr, _) in enumerate(shapes, first_seed):
        path = folder / f"{seed}.json"
        shape = ["--tasks", str(tasks), "--machines", str(machines), "--ccr", str(ccr)]
        run([BINARY, "generate", kind, *shape, "--seed", seed, "--out", path])
    return sorted(folder.iterdir())


def gain(settings: Settings, blocks: list[tuple[Path, int]]) -> float:
    """The mean percentage below HEFT, which puts all graphs on one scale."""
    flags = [f"--set={key}={json.dumps(value)}" for key, value in settings.items() if value is not None]
    flags += ["--algorithm=hga", f"--evaluations={EVALUATIONS}", "--threads=1", "--json"]
    results = [run([BINARY, "schedule", graph, "--seed", seed, *flags]).result() for graph, seed in blocks]
    return statistics.fmean(100 * (1 - result["makespan"] / result["heft_makespan"]) for result in results)


def ours(options: list[str], training: list[Path], budget: int, seed: int) -> Settings:
    # The last comparison is not what is measured, so it gets one graph.
    options = [*options, f"instances={json.dumps(list(map(str, training)))}", "held_out_seeds=1"]
    options += ['held_out={ generate = "random", machines = 2 }']
    flags = [f"--set=tune.{option}" for option in options]
    flags += [f"--budget={budget}", f"--seed={seed}", f"--evaluations={EVALUATIONS}", "--threads=1", "--json"]
    with tempfile.TemporaryDirectory() as out:
        best: Settings = run([BINARY, "tune", CONFIG, "--out", out, *flags]).result()["best"]
    return best


def suggested(trial: optuna.Trial) -> Settings:
    settings: Settings = {}
    for name, stated in PARAMETERS.items():
        if isinstance(stated, list):
            settings[name] = trial.suggest_categorical(name, stated)
        elif all(settings[key] == value for key, value in stated.get("when", {}).items()):
            suggest = trial.suggest_int if name in WHOLE else trial.suggest_float
            settings[name] = suggest(name, *stated["range"], log=stated.get("log", False))
    return settings


def tpe(runs_each: int, training: list[Path], budget: int, seed: int) -> Settings:
    """Like ours, it starts from the thesis's settings, and its trials share their graphs and seeds."""
    generator = random.Random(seed)
    blocks = [(graph, generator.randrange(1000, 10**9)) for graph in generator.sample(training, runs_each)]
    study = optuna.create_study(direction="maximize", sampler=optuna.samplers.TPESampler(seed=seed))
    study.enqueue_trial(THESIS)
    study.optimize(lambda trial: gain(suggested(trial), blocks), n_trials=budget // runs_each)
    best: Settings = study.best_params
    return best


def main() -> None:
    budget = int(sys.argv[1]) if len(sys.argv) > 1 else 1000
    seeds = int(sys.argv[2]) if len(sys.argv) > 2 else 10
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    tuners: dict[str, Callable[[list[Path], int, int], Settings]] = {"racing": functools.partial(ours, [])}
    # The rivals must choose how many runs a candidate gets, so each is shown with several choices.
    for runs in (10, 20):
        tuners[f"random, {runs} runs each"] = functools.partial(ours, ["method=random", f"runs_each={runs}"])
    for runs in (5, 10, 20):
        tuners[f"TPE, {runs} runs each"] = functools.partial(tpe, runs)

    with tempfile.TemporaryDirectory() as folder:
        training = graphs(Path(folder) / "training", 1000, copies=2)
        unseen = graphs(Path(folder) / "held-out", 2000, copies=20)
        held_out = [(graph, seed) for seed, graph in enumerate(unseen, 1)]
        print(f"The thesis's settings are {gain(THESIS, held_out):.2f}% below HEFT on {len(held_out)} graphs.\n")
        print("| tuner | below HEFT, mean | standard error | worst | p against racing |")
        print("| --- | --- | --- | --- | --- |")
        gains: dict[str, list[float]] = {}
        for name, tune in tuners.items():
            own = gains[name] = [gain(tune(training, budget, seed), held_out) for seed in range(1, seeds + 1)]
            error = statistics.stdev(own) / seeds**0.5
            p = "" if name == "racing" else f"{mannwhitneyu(own, gains['racing']).pvalue:.2g}"
            print(f"| {name} | {statistics.fmean(own):.2f}% | {error:.2f} | {min(own):.2f}% | {p} |", flush=True)


if __name__ == "__main__":
    main()
