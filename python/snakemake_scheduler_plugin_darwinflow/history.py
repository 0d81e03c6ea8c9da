"""How long jobs took before, from Snakemake's metadata and from benchmark files."""

import csv
import json
import statistics
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

# Each record is a file to read, so a larger pipeline is sampled. Its other jobs get their rule's mean.
MOST_READ = 4000


def earlier_seconds(jobs: Sequence[Any], persistence: Any) -> dict[Any, float]:
    """The runtimes of the jobs that have one on record."""
    by_rule = defaultdict(list)
    for job in jobs:
        by_rule[job.rule.name].append(job)
    seconds, left = {}, MOST_READ
    for done, own in enumerate(sorted(by_rule.values(), key=len)):
        sample = own[:: -(-len(own) // max(left // (len(by_rule) - done), 1))]
        left -= len(sample)
        for job in sample:
            if (found := benchmark_seconds(job) or recorded_seconds(job, persistence)) is not None:
                seconds[job] = found
    return seconds


def recorded_seconds(job: Any, persistence: Any) -> float | None:
    """From the start of the job's last run to its last output."""
    # A record that cannot be read is only a runtime that is not known.
    with suppress(Exception):
        records = [persistence.metadata(file) for file in job.output[:4]]
        fields = [record if isinstance(record, dict) else vars(record) for record in records if record]
        seconds = max(own["endtime"] - own["starttime"] for own in fields if own["rule"] == job.rule.name)
        # File times are coarse, so an instant job can seem to end before it began.
        return max(float(seconds), 0.0) if seconds > -1 else None
    return None


def benchmark_seconds(job: Any) -> float | None:
    """The job's own benchmark file. Unlike the metadata, it holds no time spent in a cluster's queue."""
    with suppress(OSError, ValueError, KeyError, TypeError):
        if job.benchmark:
            with open(job.benchmark) as file:
                is_json = job.benchmark.endswith(".jsonl")
                rows = map(json.loads, file) if is_json else csv.DictReader(file, delimiter="\t")
                seconds = statistics.fmean(float(row["s"]) for row in rows) * int(job.benchmark_repeats or 1)
            return seconds if 0 <= seconds < 1e9 else None
    return None
