"""The scheduler on real Snakemake. Each job notes its start in the file `order`."""

import os
import subprocess
import sys
from pathlib import Path

import pytest


def snakemake(*flags, scheduler="darwinflow", fails=False):
    Path("order").write_text("")
    command = [sys.executable, "-m", "snakemake", "--scheduler", scheduler, *flags]
    done = subprocess.run(command, capture_output=True, text=True, timeout=200)
    assert bool(done.returncode) == fails, done.stderr
    assert ("cannot plan" in done.stderr) == ("BROKEN" in Path("Snakefile").read_text()), done.stderr
    return Path("order").read_text().split(), done.stderr


def rule(name, seconds, parents="", more=""):
    return f"""
rule {name}:
    input: {parents.split()}
    output: "{name}"
    {more}
    shell: "echo {name} >> order; sleep {seconds}; touch {{output}}"
"""


# The best plan leaves a core idle at first, since `wide` could not start beside `filler`.
HELD = rule("all", 0, "long filler") + rule("first", 0.2) + rule("filler", 1.5)
HELD += rule("wide", 0.2, "first", "threads: 2") + rule("long", 2, "wide")


def test_a_run_under_any_scheduler_teaches_it_to_hold_a_job_back():
    Path("Snakefile").write_text(HELD)
    assert snakemake("-c2", scheduler="greedy")[0][2] == "wide"
    assert snakemake("-c2", "--forceall")[0][:2] == ["first", "wide"]


def test_benchmark_files_and_priorities_decide_the_order():
    rules = [rule(name, 0, more=f"benchmark: '{name}.{ending}'") for name, ending in [("a", "tsv"), ("b", "jsonl")]]
    tails = rule("a2", 0, "a") + rule("b2", 0, "b") + rule("c", 0, more="priority: 1")
    Path("Snakefile").write_text(rule("all", 0, "a2 b2 c") + "".join(rules) + tails)
    for a, b, first in [(50, 5, "a"), (5, 50, "b")]:
        Path("a.tsv").write_text(f"s\th:m:s\n{a}\t0:00:00\n")
        Path("b.jsonl").write_text(f'{{"s": {b}}}\n')
        assert snakemake("-c1", "--forceall", "--drop-metadata")[0][:2] == ["c", first]


def test_checkpoints_pipes_retries_and_failures_are_followed():
    Path("Snakefile").write_text("""
def parts(_):
    return expand("done/{n}", n=glob_wildcards(checkpoints.split.get().output[0] + r"/{n,[0-9]}").n)
rule all:
    input: parts, "piped", "after_broken"
checkpoint split:
    output: directory("parts")
    shell: "mkdir parts; touch parts/1 parts/2 parts/3"
rule work:
    input: "parts/{n}"
    output: "done/{n}"
    retries: 1
    shell: "test -e tried{wildcards.n} || ! touch tried{wildcards.n}; touch {output}"
rule source:
    output: pipe("pipe")
    shell: "echo x > {output}"
rule sink:
    input: "pipe"
    output: "piped"
    shell: "cat {input} > {output}"
rule broken:
    output: "broken"
    shell: "false"
rule after_broken:
    input: "broken"
    output: touch("after_broken")
""")
    log = snakemake("-c2", "--keep-going", fails=True)[1]
    assert sorted(os.listdir("done")) == ["1", "2", "3"] and Path("piped").exists()
    assert log.count("darwinflow plans") == 2


def test_resources_that_depend_on_an_input_still_count():
    alone = "mkdir busy; sleep 0.3; rmdir busy; touch {output}"
    Path("Snakefile").write_text(f"""
rule all:
    input: "1.out", "2.out"
rule make:
    output: "made"
    shell: "head -c 3000000 /dev/zero > made"
rule use:
    input: "made"
    output: "{{n}}.out"
    resources: mem_mb=lambda wildcards, input: 2 * input.size_mb
    shell: "{alone}"
""")
    snakemake("-c4", "--resources", "mem_mb=8")


def test_groups_go_to_a_cluster_whole():
    grouped = "".join(rule(name, 0, parents, "group: 'g'") for name, parents in [("a", ""), ("b", "a")])
    Path("Snakefile").write_text("localrules: all\n" + rule("all", 0, "b c") + grouped + rule("c", 0))
    submit = ["--executor", "cluster-generic", "--cluster-generic-submit-cmd", "echo submitted >> order; sh"]
    order = snakemake("-j1", *submit, "--seconds-between-status-checks", "1")[0]
    assert order.count("submitted") == 2 and order[order.index("a") + 1] == "b"


def test_trouble_hands_the_run_back():
    broken = "import darwinflow._core\ndarwinflow._core.Planner = 'BROKEN'\n"
    Path("Snakefile").write_text(broken + rule("all", 0, "a") + rule("a", 0))
    assert snakemake("-c1")[0] == ["a", "all"]


def test_a_limit_without_a_unit_is_refused():
    Path("Snakefile").write_text(rule("all", 0))
    assert "has no unit" in snakemake("-c1", "--scheduler-darwinflow-disk-limit", "500", fails=True)[1]


@pytest.mark.parametrize("scheduler", ["darwinflow", "greedy"])
def test_temp_files_keep_to_the_limit_from_the_first_run(scheduler):
    note = "sleep 0.1; cat tmp/* 2>/dev/null | wc -c >> order || true"
    Path("Snakefile").write_text(f"""
rule all:
    input: expand("{{n}}.txt", n=range(8))
rule fetch:
    output: temp("tmp/{{n}}.raw")
    shell: "head -c 100000 /dev/zero > {{output}}; {note}"
rule align:
    input: "tmp/{{n}}.raw"
    output: temp("tmp/{{n}}.bam")
    shell: "head -c 200000 /dev/zero > {{output}}; {note}"
rule count:
    input: "tmp/{{n}}.bam"
    output: touch("{{n}}.txt")
""")
    # The sizes of a trial on toy data must not be trusted.
    whole = Path("Snakefile").read_text()
    if scheduler == "darwinflow":
        Path("Snakefile").write_text(whole.replace("00000 /dev", "0 /dev"))
        snakemake("-c8")
        Path("Snakefile").write_text(whole)
    for _ in range(2 if scheduler == "darwinflow" else 1):
        sizes = snakemake("-c8", "--forceall", "--scheduler-darwinflow-disk-limit", "700kB", scheduler=scheduler)[0]
        peak = max(map(int, sizes))
        assert 300_000 < peak <= 700_000 if scheduler == "darwinflow" else peak > 700_000
