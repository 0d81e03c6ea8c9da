"""What a study of 10,000 short runs spends outside them, and whether its memory grows with their histories.

cargo build --release && python3 benches/study.py
"""

import csv
import tempfile
from pathlib import Path

from measure import BINARY, run

STUDY = """
[schedule]
algorithm = "pega"
machines = 4
[search]
population = 20
[study]
seeds = 100
instances = { generate = "random", tasks = 100, count = 25 }
grid = { crossover_rate = [0.5, 0.9], mutation_rate = [0.01, 0.05] }
"""


def main() -> None:
    print("| evaluations a run | threads | a run | whole study | outside the runs | journal | memory |")
    print("| --- | --- | --- | --- | --- | --- | --- |")
    for evaluations, threads in ((200, 2), (1000, 1), (1000, 2), (5000, 2)):
        with tempfile.TemporaryDirectory() as folder:
            file, out = Path(folder) / "short.toml", Path(folder) / "out"
            file.write_text(STUDY)
            study = run([BINARY, "study", file, "--evaluations", evaluations, "--threads", threads, "--out", out])
            with (out / "runs.csv").open() as table:
                seconds = [float(row["seconds"]) for row in csv.DictReader(table)]
            assert len(seconds) == 10_000
            outside = 1 - sum(seconds) / threads / study.seconds
            journal = (out / "journal.jsonl").stat().st_size / 1e6
            times = f"{1000 * sum(seconds) / len(seconds):.2f} ms | {study.seconds:.1f} s | {outside:.1%}"
            print(f"| {evaluations} | {threads} | {times} | {journal:.0f} MB | {study.megabytes:.0f} MB |", flush=True)


if __name__ == "__main__":
    main()
