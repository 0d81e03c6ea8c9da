"""The cloud GA beside IC-PCP and our lower bound, on the Pegasus workflows of about 100 and 1,000 tasks.

cargo build --release && python3 benches/cloud.py [TIME_LIMIT] [PART_OF_A_NAME]

Deadlines are multiples of the fastest critical path. Every plan is checked by `darwinflow verify`.
"""

import statistics
import sys
import tempfile
from pathlib import Path
from typing import Any

from measure import BINARY, DATA, Command, run

SIZES = ["100", "997", "1000"]


def planned(workflow: Path, terms: Command, flags: Command) -> dict[str, Any]:
    done = run([BINARY, "cloud", workflow, *terms, *flags, "--json"])
    with tempfile.NamedTemporaryFile(suffix=".json") as plan:
        Path(plan.name).write_bytes(done.output)
        run([BINARY, "verify", workflow, plan.name, *terms, "--deadline", done.result()["deadline"]])
    return done.result()


def main() -> None:
    limit, part = [*sys.argv[1:], *["5s", ""][len(sys.argv) - 1 :]]
    files = sorted(file for file in (DATA / "pegasus").glob("*.xml") if part in file.stem)
    print("| workflow | billing | saving at 1.5, 3 and 8 times | above the bound |\n| --- | --- | --- | --- |")
    savings: dict[str, list[float]] = {"1h": [], "1min": []}
    for workflow in [file for file in files if file.stem.split("_")[-1] in SIZES]:
        for interval, saved in savings.items():
            terms: Command = ["--catalog", DATA / "platforms/cloud.toml", "--billing-interval", interval]
            gaps = []
            for factor in (1.5, 3, 8):
                rival = planned(workflow, terms, ["--deadline-factor", factor, "--algorithm", "ic-pcp"])
                ours = planned(workflow, terms, ["--deadline-factor", factor, "--time-limit", limit])
                saved.append(1 - ours["cost"] / rival["cost"])
                gaps.append(ours["cost"] / ours["cost_lower_bound"] - 1)
            cells = [", ".join(f"{share:.1%}" for share in shares) for shares in (saved[-3:], gaps)]
            print(f"| {workflow.stem} | {interval} | {' | '.join(cells)} |", flush=True)
    for name, saved in {**savings, "all": [share for own in savings.values() for share in own]}.items():
        print(f"{name}: {statistics.mean(saved):.2%} cheaper on average over {len(saved)}; at least {min(saved):.1%}")


if __name__ == "__main__":
    main()
