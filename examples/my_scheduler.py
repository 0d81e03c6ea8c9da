"""A list scheduler for `command`: tasks by upward rank, each appended to the machine where it finishes first."""

import json
import sys
from statistics import mean
from typing import Any

problem = json.load(sys.stdin)
times = {task["id"]: {m: t for m, t in enumerate(task["times"]) if t is not None} for task in problem["tasks"]}
incoming: dict[str, list[Any]] = {task: [] for task in times}
for edge in problem["edges"]:
    incoming[edge["to"]].append(edge)
rank = dict.fromkeys(times, 0.0)
for task in reversed(times):  # Children before their parents.
    rank[task] += mean(times[task].values())
    for edge in incoming[task]:
        rank[edge["from"]] = max(rank[edge["from"]], edge["delay"] + rank[task])
free = [0.0] * len(problem["machines"])
placed: dict[str, tuple[float, int, float]] = {}
for task in sorted(times, key=lambda task: -rank[task]):
    starts = {machine: free[machine] for machine in times[task]}
    for edge, machine in ((edge, machine) for edge in incoming[task] for machine in starts):
        finish, source, _ = placed[edge["from"]]
        link = problem["links"] and problem["links"][source][machine]
        delay = edge["time"] + link["latency"] + edge["bytes"] / link["bandwidth"] if link else edge["delay"]
        starts[machine] = max(starts[machine], finish + (0 if source == machine else delay))
    placed[task] = finish, machine, _ = min((start + times[task][m], m, start) for m, start in starts.items())
    free[machine] = finish
print(json.dumps({"tasks": [{"id": t, "machine": m, "start": s, "finish": f} for t, (f, m, s) in placed.items()]}))
