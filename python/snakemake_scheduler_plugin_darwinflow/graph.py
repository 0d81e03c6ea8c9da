"""Snakemake's jobs as the planner's pipeline."""

import json
from collections.abc import Mapping
from typing import Any

from darwinflow import _core

from .history import earlier_seconds
from .sizes import Sizes, size_of

# The planner ranks a larger pipeline without packing it, and needs a job's resources only once it is ready.
MOST_PACKED = 2000


def needs(resources: Any, limited: list[str]) -> list[float]:
    """The amounts of the `limited` resources. One that is not known yet counts as none."""
    return [amount if isinstance(amount := resources.get(name), int | float) else 0 for name in limited]


def temp_outputs(job: Any) -> list[str]:
    return [str(file) for file in job.output if file.is_flagged("temp")]


class Graph:
    """The jobs that have to run in this run, finished ones included, each with its number."""

    def __init__(self, dag: Any, earlier: "Graph | None" = None) -> None:
        self.dag = dag
        self.jobs = list(dag.needrun_jobs(exclude_finished=False))
        self.numbers = {job: number for number, job in enumerate(self.jobs)}
        # The records of jobs that were known before may have been overwritten by this run.
        known = earlier.numbers if earlier else {}
        self.seconds: dict[Any, float] = earlier.seconds if earlier else {}
        self.seconds.update(earlier_seconds([job for job in self.jobs if job not in known], dag.workflow.persistence))
        self.file_numbers: dict[str, int] = {}

    def planner(self, capacity: Mapping[str, int], sizes: Sizes, disk_limit: float | None) -> _core.Planner:
        rules: dict[str, int] = {}
        ranks = {priority: rank for rank, priority in enumerate(sorted({job.priority for job in self.jobs}))}
        numbers, limited = self.numbers, list(capacity)
        jobs = [
            {
                "rule": rules.setdefault(job.rule.name, len(rules)),
                "recorded": self.seconds.get(job),
                "needs": self._expected_needs(job, limited) if len(numbers) <= MOST_PACKED else [1],
                "parents": [numbers[parent] for parent in self.dag.job_dependencies(job) if parent in numbers],
                "priority": ranks[job.priority],
            }
            for job in self.jobs
        ]
        files = self._temp_files(sizes) if disk_limit else []
        pipeline = {"capacity": list(capacity.values()), "jobs": jobs, "files": files, "disk_limit": disk_limit}
        return _core.Planner(json.dumps(pipeline))

    def _expected_needs(self, job: Any, limited: list[str]) -> list[float]:
        # `scheduler_resources` must not be touched yet: Snakemake would keep what it computed without the job's inputs.
        try:
            return needs(job.resources, limited)
        except Exception:
            # A function of the inputs may fail until they exist.
            return [1]

    def _temp_files(self, sizes: Sizes) -> list[dict[str, Any]]:
        files: dict[str, dict[str, Any]] = {}
        kinds: dict[object, int] = {}

        def add(path: str, kind: object, recorded: float | None, writer: int | None) -> None:
            kind = kinds.setdefault(kind, len(kinds))
            files[path] = {"kind": kind, "recorded": recorded, "writer": writer, "readers": []}

        for number, job in enumerate(self.jobs):
            for place, path in enumerate(temp_outputs(job)):
                add(path, (job.rule.name, place), sizes.recorded.get(path), number)
        for number, job in enumerate(self.jobs):
            # An earlier run may have left files that this one reads, and then deletes.
            for parent in self.dag.job_dependencies(job):
                for path in temp_outputs(parent) if parent not in self.numbers else []:
                    if path not in files and (size := size_of(path)) is not None:
                        add(path, path, size, None)
            for path in files.keys() & set(map(str, job.input)):
                files[path]["readers"].append(number)
        self.file_numbers = {path: number for number, path in enumerate(files)}
        return list(files.values())
