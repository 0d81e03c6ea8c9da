"""Our scheduler beside Snakemake's own two, on real Snakemake.

python3 -m venv target/peers && target/peers/bin/pip install '.[snakemake]'
target/peers/bin/python benches/snakemake_scheduler.py makespans [NAME]... | selection | disk
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from sets import public

# The longest first.
PIPELINES = ["soykb", "chipseq", "mag", "rnaseq", "cutandrun", "sarek", "methylseq", "montage"]
SERVER = ["--cores", "48", "--resources", "mem_mb=192000"]
SPEED_UP = 10
# The jobs only sleep, so several runs share the machine. They begin apart, since starting Snakemake takes a core.
AT_ONCE = 8
APART_SECONDS = 5


def start(folder: Path, scheduler: str, *flags: str) -> subprocess.Popen[bytes]:
    command = [sys.executable, "-m", "snakemake", "--scheduler", scheduler, "--forceall", *flags]
    with (folder / "log").open("w") as log:
        return subprocess.Popen(command, cwd=folder, stdout=log, stderr=log)


def seconds_of(folder: Path, scheduler: str, *flags: str) -> float:
    """The whole process counts."""
    began = time.perf_counter()
    if start(folder, scheduler, *flags).wait() or "cannot plan" in (folder / "log").read_text():
        raise RuntimeError((folder / "log").read_text()[-2000:])
    return time.perf_counter() - began


def write_pipeline(workflow: Path, folder: Path) -> None:
    """A rule for each kind of task. The runtimes are only in the jobs' scripts, so a scheduler must learn them."""
    flow = json.loads(workflow.read_text())
    kinds = {task["kind"]: task for task in flow["tasks"]}
    rules = {kind: f"step{number}" for number, kind in enumerate(kinds)}
    output = {task["id"]: f"out/{rules[task['kind']]}/{task['id']}.txt" for task in flow["tasks"]}
    parents = defaultdict(list)
    for edge in flow["edges"]:
        parents[edge["to"]].append(output[edge["from"]])
    (folder / "jobs").mkdir()
    for task in flow["tasks"]:
        (folder / f"jobs/{task['id']}.sh").write_text(f"sleep {task['runtime'] / SPEED_UP:.3f}\necho {task['id']}\n")
    text = f"PARENTS = {dict(parents)!r}\n\nrule all:\n    input: {list(output.values())!r}\n"
    for kind, task in kinds.items():
        text += f"""
rule {rules[kind]}:
    input: lambda wildcards: PARENTS.get(wildcards.task, [])
    output: "out/{rules[kind]}/{{task}}.txt"
    threads: {task["cores"]}
    resources: mem_mb={task["memory"] // 10**6}
    shell: "sh jobs/{{wildcards.task}}.sh > {{output}}"
"""
    (folder / "Snakefile").write_text(text)


def makespans(*names: str) -> None:
    def runs(workflow: Path, scheduler: str) -> list[float]:
        with tempfile.TemporaryDirectory() as folder:
            write_pipeline(workflow, Path(folder))
            return [seconds_of(Path(folder), scheduler, *SERVER) for _ in range(2 if scheduler == "darwinflow" else 1)]

    workflows = public("clusters", [f"{name}.json" for name in names or PIPELINES])
    with ThreadPoolExecutor(min(AT_ONCE, len(workflows))) as pool:
        futures = {}
        for scheduler in ("darwinflow", "ilp", "greedy"):
            for workflow in workflows:
                futures[workflow, scheduler] = pool.submit(runs, workflow, scheduler)
                time.sleep(APART_SECONDS)
    print("| pipeline | ilp | greedy | our first run | our second | gain on the better of theirs |")
    gains = []
    for workflow in workflows:
        ilp, greedy, first, second = (
            s for own in ("ilp", "greedy", "darwinflow") for s in futures[workflow, own].result()
        )
        gains.append(1 - second / min(ilp, greedy))
        print(f"| {workflow.stem} | {ilp:.1f} | {greedy:.1f} | {first:.1f} | {second:.1f} | {gains[-1]:.1%} |")
    print(f"mean {statistics.mean(gains):.1%}, median {statistics.median(gains):.1%}, worst {min(gains):.1%}")


# Times the scheduler from within the Snakefile, and stops after some selections.
TIMED = """
import json, time
from snakemake.scheduling import greedy
import snakemake_scheduler_plugin_darwinflow as ours

seconds = []

def timed(method):
    def call(*arguments):
        began = time.perf_counter()
        chosen = method(*arguments)
        seconds.append(time.perf_counter() - began)
        if len(seconds) == 21:
            Path("seconds.json").write_text(json.dumps(seconds))
            os._exit(0)
        return chosen
    return call

kind = {"greedy": greedy, "darwinflow": ours}[config["side"]].Scheduler
kind.__post_init__, kind.select_jobs = timed(kind.__post_init__), timed(kind.select_jobs)

rule all:
    input: expand("b/{n}", n=range(10_000))
rule a:
    output: "a/{n}"
    shell: "sleep 0.$((RANDOM % 10)); touch {output}"
rule b:
    input: "a/{n}"
    output: "b/{n}"
    shell: "touch {output}"
"""


def selection() -> None:
    """20,000 jobs, half of which are ready at the start."""
    for scheduler in ("greedy", "darwinflow"):
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            (Path(folder) / "Snakefile").write_text(TIMED)
            seconds_of(Path(folder), scheduler, "--cores", "8", "--config", f"side={scheduler}")
            set_up, first, *later = (1e3 * own for own in json.loads((Path(folder) / "seconds.json").read_text()))
            typical = f"a median of {statistics.median(later):.0f} ms, and at most {max(later):.0f}"
            print(f"{scheduler}: set-up {set_up:.0f} ms; first selection {first:.0f} ms; later ones {typical}")


SAMPLES = """
rule all:
    input: expand("{n}.vcf", n=range(24))
rule fetch:
    output: temp("tmp/{n}.fastq")
    params: mb=lambda wildcards: 40 + int(wildcards.n) * 7 % 20
    shell: "head -c {params.mb}MB /dev/zero > {output}; sleep 0.5"
rule align:
    input: "tmp/{n}.fastq"
    output: temp("tmp/{n}.bam")
    shell: "cat {input} {input} > {output}; sleep 1"
rule call:
    input: "tmp/{n}.bam"
    output: touch("{n}.vcf")
    shell: "sleep 1"
"""


def disk() -> None:
    """The temporary files are measured every 10 ms."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "Snakefile").write_text(SAMPLES)
        for scheduler in ("ilp", "greedy", "darwinflow", "darwinflow"):
            began, peak = time.perf_counter(), 0
            process = start(folder, scheduler, "--cores", "8", "--scheduler-darwinflow-disk-limit", "700MB")
            while process.poll() is None:
                with suppress(FileNotFoundError):
                    peak = max(peak, sum(entry.stat().st_size for entry in os.scandir(folder / "tmp")))
                time.sleep(0.01)
            assert process.returncode == 0
            print(f"{scheduler}: a peak of {peak / 1e6:,.0f} MB, in {time.perf_counter() - began:.0f} s", flush=True)


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
