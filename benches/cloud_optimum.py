"""The default cloud search against the optima that CP-SAT proves, on generated workflows of 6 to 12 tasks.

cargo build --release && pip install ortools && python3 benches/cloud_optimum.py [FIRST SEED]

Cases are drawn until 100 are proved. The solver's answers are kept under target/, since they take minutes.
"""

import itertools
import json
import random
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import tomllib
from measure import BINARY, PLATFORMS, ROOT, cpu_time, run
from ortools.sat.python import cp_model

CATALOG = tomllib.loads((PLATFORMS / "cloud.toml").read_text())
BOOT = int(CATALOG["boot_time"].removesuffix("s"))
SOLVED = ROOT / "target/cloud-optima.json"
SOLVER_SECONDS = 3


@dataclass
class Case:
    runtimes: list[int]
    transfers: dict[tuple[int, int], int]
    interval: int
    deadline: int


def drawn(seed: int) -> Case:
    draw = random.Random(seed)
    # Runtimes divide by every speed, so the solver's whole seconds lose nothing.
    runtimes = [16 * draw.randint(20, 900) for _ in range(draw.randint(6, 12))]
    transfers = {
        (parent, task): draw.randint(0, 300)
        for task in range(1, len(runtimes))
        for parent in draw.sample(range(task), min(task, draw.choice([0, 1, 1, 2, 2, 3])))
    }
    ends: list[int] = []
    for task, runtime in enumerate(runtimes):
        arrivals = [ends[parent] + time for (parent, child), time in transfers.items() if child == task]
        ends.append(max(arrivals, default=BOOT) + runtime // 16)
    return Case(runtimes, transfers, draw.choice([60, 600, 3600]), int(max(ends) * draw.choice([1.2, 1.5, 3, 6])))


def solved(case: Case) -> tuple[float, bool]:
    """The least cost that the solver finds, and whether it is proved. A lease has the number of its lowest task."""
    model, tasks, types = cp_model.CpModel(), range(len(case.runtimes)), CATALOG["type"]
    starts, ends, lengths = ([model.new_int_var(0, case.deadline, "") for _ in tasks] for _ in range(3))
    times = [[runtime // int(kind["speed"]) for kind in types] for runtime in case.runtimes]
    kinds = [[model.new_bool_var("") for _ in types] for _ in tasks]
    on = [[model.new_bool_var("") for _ in range(task + 1)] for task in tasks]
    paid = [[model.new_int_var(0, case.deadline // case.interval + 1, "") for _ in types] for _ in tasks]
    for task in tasks:
        model.add_exactly_one(kinds[task])
        model.add_exactly_one(on[task])
        model.add(lengths[task] == sum(time * kind for time, kind in zip(times[task], kinds[task], strict=True)))
    for lease in tasks:
        opens, closes = (model.new_int_var(0, case.deadline, "") for _ in range(2))
        members = tasks[lease:]
        model.add_no_overlap(
            model.new_optional_interval_var(starts[task], lengths[task], ends[task], on[task][lease], "")
            for task in members
        )
        for task in members:
            model.add_implication(on[task][lease], on[lease][lease])
            model.add(opens + BOOT <= starts[task]).only_enforce_if(on[task][lease])
            model.add(closes >= ends[task]).only_enforce_if(on[task][lease])
            for own, leaders in zip(kinds[task], kinds[lease], strict=True):
                model.add(own == leaders).only_enforce_if(on[task][lease])
        model.add(case.interval * sum(paid[lease]) >= closes - opens)
        for kind, count in enumerate(paid[lease]):
            model.add(count == 0).only_enforce_if(~kinds[lease][kind])
            work = BOOT * on[lease][lease] + sum(times[task][kind] * on[task][lease] for task in members)
            model.add(case.interval * count >= work).only_enforce_if(kinds[lease][kind])
    for kind in range(len(types)):
        work = sum(times[task][kind] * kinds[task][kind] for task in tasks)
        model.add(case.interval * sum(own[kind] for own in paid) >= work)
    for (parent, child), time in case.transfers.items():
        together = model.new_bool_var("")
        for lease in range(parent + 1):
            model.add(on[parent][lease] == on[child][lease]).only_enforce_if(together)
        model.add(starts[child] >= ends[parent] + time - time * together)
    cents = [round(100 * kind["price_per_hour"]) for kind in types]
    model.minimize(sum(price * count for own in paid for price, count in zip(cents, own, strict=True)))
    solver = cp_model.CpSolver()
    solver.parameters.max_time_in_seconds, solver.parameters.num_workers = SOLVER_SECONDS, 1
    status = solver.solve(model)
    cost = solver.objective_value / 100 * case.interval / 3600
    return (float("inf") if status == cp_model.UNKNOWN else cost), status == cp_model.OPTIMAL


def main() -> None:
    known = json.loads(SOLVED.read_text()) if SOLVED.exists() else {}
    gaps: dict[bool, list[float]] = {True: [], False: []}
    runs = []
    for seed in itertools.count(int(sys.argv[1]) if sys.argv[1:] else 0):
        case = drawn(seed)
        if str(seed) not in known:
            known[str(seed)] = solved(case)
            SOLVED.write_text(json.dumps(known))
        cost, is_proved = known[str(seed)]
        with tempfile.TemporaryDirectory() as folder:
            tasks = [{"id": task, "runtime": runtime} for task, runtime in enumerate(case.runtimes)]
            edges = [{"from": ends[0], "to": ends[1], "time": time} for ends, time in case.transfers.items()]
            (workflow := Path(folder) / "workflow.json").write_text(json.dumps({"tasks": tasks, "edges": edges}))
            terms = ["--billing-interval", str(case.interval), "--deadline", str(case.deadline)]
            runs.append(run([BINARY, "cloud", workflow, "--catalog", PLATFORMS / "cloud.toml", *terms, "--json"]))
        gaps[is_proved].append(gap := runs[-1].result()["cost"] / cost - 1)
        if is_proved and gap < -1e-9:
            sys.exit(f"seed {seed}: a plan is cheaper than the proved optimum")
        if gap > 1e-9:
            print(f"seed {seed}, {len(case.runtimes)} tasks, billed by {case.interval} s: {gap:+.2%}", flush=True)
        if len(gaps[True]) == 100:
            break
    for is_proved, own in gaps.items():
        reached = f"as cheap in {sum(gap <= 1e-9 for gap in own)} of {len(own)}"
        print(f"{'proved' if is_proved else 'not proved'}: {reached}, at worst {max(own, default=0):+.2%}")
    print(cpu_time(runs))


if __name__ == "__main__":
    main()
