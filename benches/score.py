"""Schedules beside a set's optima or best known makespans. The independent checker judges every one.

cargo build --release && python3 benches/score.py optimal|stg|synthetic|pegasus|shops [FLAGS OF THE SEARCH]

Give a time limit in seconds, such as `--time-limit 0.2s`. It exits with 1 if an answer is invalid or late.
"""

import csv
import re
import statistics
import subprocess
import sys
from pathlib import Path

from checkers.schedule import Instance, require
from measure import BINARY, PLATFORMS, run
from sets import OWN, PUBLIC, public, report_missing

TABLES = dict.fromkeys(["optimal", "stg"], "optimum.csv") | dict.fromkeys(["synthetic", "pegasus", "shops"], "best.csv")

Row = dict[str, str]


def published_optimum(schedule: Path) -> Row:
    """From one of Sinnen's schedules in DOT, whose name starts with the number of machines."""
    statements = [dict(re.findall(r"(\w+)=(\d+)", text)) for text in re.findall(r"\[(.*?)\]", schedule.read_text())]
    finishes = [int(task["Start"]) + int(task["Weight"]) for task in statements if "Start" in task]
    if not finishes:
        sys.exit(f"{schedule} holds no schedule")
    return {"file": schedule.name, "machines": schedule.name.split("p_")[0], "optimum": str(max(finishes))}


def read_table(path: Path) -> list[Row]:
    return list(csv.DictReader(path.read_text().splitlines()))


def public_answers(name: str) -> list[Row]:
    if name == "optimal" and not (PUBLIC / name / TABLES[name]).exists():
        schedules = sorted((PUBLIC / name).glob("output/*.dot"))
        if not schedules:
            report_missing(name, "output/*.dot")
        return [published_optimum(schedule) for schedule in schedules]
    return [row for table in public(name, [TABLES[name]]) for row in read_table(table)]


def cases(name: str) -> list[tuple[Path, Row]]:
    """Each workflow with its known answer, or nothing if the set is missing."""
    if name == "synthetic":
        return [(OWN / name / row["file"], row) for row in read_table(OWN / name / TABLES[name])]
    rows = public_answers(name)
    return list(zip(public(name, [row["file"] for row in rows]), rows, strict=False))


def checked_makespan(workflow: Path, machines: str, known: float, flags: list[str]) -> float:
    flag, platform = ("--machines", machines) if machines.isdigit() else ("--platform", f"{PLATFORMS / machines}.toml")
    timed = run([BINARY, "schedule", workflow, flag, platform, *flags, "--json"])
    if "--time-limit" in flags:
        limit = float(flags[flags.index("--time-limit") + 1].removesuffix("s"))
        require(timed.seconds <= 1.2 * limit + 0.3, f"it took {timed.seconds:.1f} s of {limit}")
    schedule = timed.result()
    require(schedule["lower_bound"] <= known * (1 + 1e-8), "the lower bound is above a known schedule")
    return Instance(workflow, platform).check(schedule)


def main() -> None:
    if len(sys.argv) < 2 or sys.argv[1] not in TABLES:
        sys.exit(__doc__)
    gaps, gains = [], []
    for workflow, row in cases(sys.argv[1]) or sys.exit("There is nothing to score."):
        known = float(row.get("optimum") or row["best_known"])
        try:
            makespan = checked_makespan(workflow, row["machines"], known, sys.argv[2:])
            gaps.append(100 * (makespan / known - 1))
            require("optimum" not in row or gaps[-1] >= -1e-4, f"{makespan} is below the proved optimum")
        except (ValueError, subprocess.CalledProcessError) as fault:
            sys.exit(f"{row['file']}: {fault}")
        if "heft" in row:
            gains.append(100 * (1 - makespan / float(row["heft"])))
        print(f"{row['file']} {row['machines']} {makespan:.8g} {gaps[-1]:+.2f}%", flush=True)
    reached, mean = sum(gap < 1e-6 for gap in gaps), round(statistics.mean(gaps), 6)
    gain = f", {statistics.mean(gains):.2f}% under HEFT" if gains else ""
    print(f"{reached} of {len(gaps)} reached, mean gap {mean:+.3f}%, worst {max(gaps):+.2f}%{gain}")


if __name__ == "__main__":
    main()
