"""Each family at a usual size and at ten times that, with the same number of evaluations.

cargo build --release && python3 benches/growth.py
"""

import json
import random
import tempfile
from collections.abc import Callable
from pathlib import Path

from measure import BINARY, PLATFORMS, Command, generated, in_turns


def data_flow(folder: str, datasets: int) -> Path:
    draw, path = random.Random(1), Path(folder) / f"flow-{datasets}.json"
    places = [{"id": f"d{own}", "size_gb": draw.uniform(1, 100), "uses_per_month": 0.2} for own in range(datasets)]
    steps = [
        {
            "id": f"s{own}",
            "hours": draw.uniform(0.1, 20),
            "inputs": sorted({f"d{draw.randrange(max(own - 20, 0), own)}" for _ in range(2)}),
            "outputs": [f"d{own}"],
        }
        for own in range(1, datasets)
    ]
    prices = {"compute_per_hour": 0.12, "storage_per_gb_month": 0.1}
    path.write_text(json.dumps({"places": places, "transitions": steps, "prices": prices}))
    return path


def table(folder: str, rows: int) -> Path:
    draw, path = random.Random(1), Path(folder) / f"table-{rows}.csv"
    points = ((draw.random(), draw.random()) for _ in range(rows))
    path.write_text("a,b,y\n" + "".join(f"{a},{b},{a * b + draw.gauss(0, 0.1)}\n" for a, b in points))
    return path


def families(folder: str) -> list[tuple[str, int, Callable[[int], Command]]]:
    def montage(tasks: int) -> Path:
        return generated(folder, "montage", tasks)

    machines: Command = ["--platform", PLATFORMS / "mixed16.toml"]
    rented: Command = ["--catalog", PLATFORMS / "cloud.toml", "--deadline-factor", 3]
    work: Command = ["--evaluations", 20_000]
    return [
        ("HEFT, tasks", 100_000, lambda size: ["schedule", montage(size), *machines, "--algorithm", "heft"]),
        ("HGA, tasks", 1000, lambda size: ["schedule", montage(size), *machines, "--algorithm", "hga", *work]),
        ("memetic, tasks", 1000, lambda size: ["schedule", montage(size), *machines, *work]),
        ("cloud, tasks", 1000, lambda size: ["cloud", montage(size), *rented, *work]),
        ("RRRSD, tasks", 6000, lambda size: ["cloud", montage(size), "--algorithm", "rrrsd"]),
        ("stream, tasks", 1000, lambda size: ["stream", montage(size), *machines, *work]),
        ("storage, datasets", 1000, lambda size: ["storage", data_flow(folder, size), "--method", "ga", *work]),
        ("route, datasets", 100, lambda size: ["route", data_flow(folder, size), *work]),
        ("regress, rows", 1000, lambda size: ["regress", table(folder, size), "--target", "y", *work]),
        (
            "dispatch, workflows",
            100_000,
            lambda size: ["dispatch", "--workflows", size, "--repeats", 1, *work[:1], 100],
        ),
    ]


def main() -> None:
    print("| family | size | time | memory | at ten times: time | memory |")
    with tempfile.TemporaryDirectory() as folder:
        for name, size, command in families(folder):
            runs = in_turns([[BINARY, *command(size * factor)] for factor in (1, 10)], 3)
            cells = " | ".join(f"{run.seconds:.2f} s | {run.megabytes:.0f} MB" for run in runs)
            print(f"| {name} | {size:,} | {cells} |", flush=True)


if __name__ == "__main__":
    main()
