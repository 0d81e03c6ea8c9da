"""Following one run of Snakemake, and asking the planner which jobs to start."""

import sys
import time
from collections.abc import Collection, Mapping
from logging import Logger
from pathlib import Path
from typing import Any

from darwinflow import _core

from .graph import Graph, needs, temp_outputs
from .history import recorded_seconds
from .sizes import Sizes, conditions_of


class Run:
    def __init__(self, dag: Any, disk_limit: float | None, logger: Logger) -> None:
        if disk_limit and dag.workflow.storage_settings.notemp:
            logger.warning("darwinflow ignores the disk limit, since with --notemp no temp() file is deleted.")
            disk_limit = None
        self.dag = dag
        self.disk_limit = disk_limit
        self.logger = logger
        self.graph = Graph(dag)
        self.sizes = Sizes(Path(dag.workflow.persistence.path), conditions_of(dag))
        if disk_limit:
            self.sizes.watch_in_background()
        self.planner: _core.Planner | None = None
        self.capacity: dict[str, int] = {}
        # The number that stands for each ready job or group.
        self.offered: dict[Any, int] = {}
        # When each running job or group began; how long each finished job took, or `None` if it failed.
        self.running: dict[Any, float] = {}
        self.ended: dict[Any, float | None] = {}
        self.has_warned = False

    def select(self, ready: Collection[Any], remaining: Collection[Any], free: Mapping[str, Any]) -> list[Any]:
        now = time.monotonic()
        if not self.capacity:
            # Nothing runs yet, so all is free. On a cluster the cores have no limit, and the number of jobs has.
            names = sorted(free.keys() - {"_job_count"}, key=lambda name: (name != "_cores", name != "_nodes", name))
            self.capacity = {name: free[name] for name in names if free[name] < sys.maxsize // 2} or {"": 1}
        planner = self.planner
        if planner is None or not self._knows(remaining):
            planner = self.planner = self._new_planner()
        self._note_ends(planner, now)

        limited, offered = list(self.capacity), self.offered
        for job in ready:
            if job not in offered:
                first, *others = (self.graph.numbers[member] for member in _members(job))
                planner.offer(first, needs(job.scheduler_resources, limited), others)
                offered[job] = first
        by_number = {offered[job]: job for job in ready}
        numbers = planner.select(list(by_number), needs(free, limited), free.get("_job_count", sys.maxsize), now)
        chosen = [by_number[number] for number in numbers]
        for job in chosen:
            self.running[job] = now
            del offered[job]
            for path in (path for member in _members(job) for path in temp_outputs(member)):
                self.sizes.begin(path)
        if not self.has_warned and (peak := planner.unavoidable_bytes()):
            self.has_warned = True
            least = f"The best that it found needs {peak / 1e6:,.0f} MB, and it keeps to that"
            self.logger.warning(f"darwinflow found no order of the jobs within the disk limit. {least}.")
        return chosen

    def _knows(self, remaining: Collection[Any]) -> bool:
        """Whether the graph is still the same. A checkpoint adds jobs, and replaces those that waited for it."""
        return self.graph.numbers.keys() >= set(remaining)

    def _new_planner(self) -> _core.Planner:
        if self.planner:
            self.graph = Graph(self.dag, self.graph)
        planner = self.graph.planner(self.capacity, self.sizes, self.disk_limit)
        numbers = self.graph.numbers
        self.offered.clear()
        for job, seconds in self.ended.items():
            if job in numbers:
                planner.finish(numbers[job], seconds)
        for job, began in self.running.items():
            for member in numbers.keys() & _members(job):
                planner.start(numbers[member], began)
        self.logger.info(f"darwinflow plans {len(numbers)} jobs, {len(self.graph.seconds)} with a known runtime.")
        return planner

    def _note_ends(self, planner: _core.Planner, now: float) -> None:
        scheduler, persistence = self.dag.workflow.scheduler, self.dag.workflow.persistence
        for job in self.running.keys() - scheduler.running:
            elapsed = now - self.running.pop(job)
            # A job that will be tried again is offered again.
            for member in _members(job) if job not in self.dag.ready_jobs else []:
                # A selection comes only when some job is ready, which may be long after this one's end.
                recorded = recorded_seconds(member, persistence)
                seconds = None if job in scheduler.failed else min(elapsed if recorded is None else recorded, elapsed)
                self.ended[member] = seconds
                if member in self.graph.numbers:
                    planner.finish(self.graph.numbers[member], seconds)
                for path in temp_outputs(member):
                    size = self.sizes.end(path)
                    if seconds is not None and path in self.graph.file_numbers:
                        planner.measure(self.graph.file_numbers[path], size or 0)


def _members(job: Any) -> list[Any]:
    return list(job.jobs) if job.is_group() else [job]
