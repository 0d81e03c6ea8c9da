"""Our placement beside PDWA and I-PDWA, the simulator beside equation 4.5, and I-PDWA's speed beside HEFT's.

cargo build --release && python3 benches/stream.py [TIME_LIMIT]
"""

import statistics
import sys
import tempfile
from pathlib import Path
from typing import Any

from measure import BINARY, DATA, Command, generated, in_turns, run

LIMIT = sys.argv[1] if sys.argv[1:] else "1s"


def placed(case: Command, flags: Command) -> dict[str, Any]:
    return run([BINARY, "stream", *case, "--cores", 4, *flags, "--json"]).result()


def compare(name: str, cases: list[Command]) -> list[float]:
    """Prints two rows, and gives how far each simulated throughput is from the computed one."""
    errors = []
    for rival, split in (("pdwa", "none"), ("i-pdwa", "longest")):
        gains, ratios, over_lists = [], [], []
        for case in cases:
            theirs = placed(case, ["--algorithm", rival, "--simulate"])
            ours = placed(case, ["--split", split, "--simulate", "--time-limit", LIMIT])
            gains.append(1 - ours["latency"] / theirs["latency"])
            ratios.append(ours["throughput"] / theirs["throughput"])
            fit = [own for own in ours["baselines"] if own["throughput"] >= theirs["throughput"]]
            over_lists.append(1 - ours["latency"] / min(own["latency"] for own in fit))
            errors += [abs(own["simulation"]["throughput"] / own["throughput"] - 1) for own in (ours, theirs)]
        cells = [
            f"{statistics.mean(gains):.1%}",
            f"{min(gains):.1%}",
            f"{min(ratios):.2f} to {max(ratios):.1f} times",
            f"{statistics.mean(over_lists):.1%}",
        ]
        print(f"| {name}, {len(cases)} cases | {rival} | {' | '.join(cells)} |", flush=True)
    return errors


def main() -> None:
    files = [file for kind in ("Montage", "CyberShake") for file in sorted((DATA / "pegasus").glob(f"{kind}*.xml"))]
    platforms = [DATA / f"platforms/mixed{nodes}.toml" for nodes in (4, 16)]
    print("| workflows | rival | latency lower by | at least | throughput | below the best seed |")
    errors = compare("Pegasus", [[file, "--platform", platform] for file in files for platform in platforms])
    errors += compare("synthetic", [[file] for file in sorted((DATA / "synthetic").glob("*.json"))])
    print(
        f"the simulator is off by at most {max(errors):.2%} in {len(errors)}; {sum(e > 0.01 for e in errors)} above 1%"
    )
    with tempfile.TemporaryDirectory() as folder:
        for kind in ("montage", "random"):
            file: Path = generated(folder, kind, 10_000)
            commands: list[Command] = [
                [BINARY, "stream", file, "--machines", 64, "--cores", 4, "--algorithm", "i-pdwa", "--json"],
                [BINARY, "schedule", file, "--machines", 64, "--algorithm", "heft", "--json"],
            ]
            ours, heft = in_turns(commands, 15)
            times = f"I-PDWA {ours.seconds * 1e3:.0f} ms, HEFT {heft.seconds * 1e3:.0f} ms"
            print(f"{kind}: {times}, ratio {ours.seconds / heft.seconds:.2f}; {ours.megabytes:.0f} MB")


if __name__ == "__main__":
    main()
