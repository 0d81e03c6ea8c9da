"""The sizes of temp() files, which Snakemake does not record."""

import hashlib
import json
import os
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

FORMAT_VERSION = 1
FILE = "darwinflow-sizes.jsonl"
WATCH_SECONDS = 0.2


def size_of(path: str) -> int | None:
    """The bytes of a file or a folder. A link takes no space."""
    with suppress(OSError):
        if os.path.isdir(path) and not os.path.islink(path):
            return sum(size_of(entry.path) or 0 for entry in list(os.scandir(path)))
        return os.lstat(path).st_size
    return None


def conditions_of(dag: Any) -> str:
    """A hash of what the sizes depend on: the configuration, the rules' commands, and the sizes of the source files."""
    made = {str(file) for job in dag.jobs for file in job.output}
    sources = sorted({str(file) for job in dag.jobs for file in job.input} - made)
    commands = sorted(str(rule.shellcmd) for rule in dag.workflow.rules)
    stated = [str(dag.workflow.config), commands, [(path, size_of(path)) for path in sources]]
    return hashlib.sha256(json.dumps(stated).encode()).hexdigest()[:16]


class Sizes:
    """The record of earlier runs under the same conditions, and the files that are being written now."""

    def __init__(self, folder: Path, conditions: str) -> None:
        self.path = folder / FILE
        self.header = {"format_version": FORMAT_VERSION, "conditions": conditions}
        self.recorded: dict[str, float] = {}
        self.watched: dict[str, int | None] = {}
        self.lock = threading.Lock()
        with suppress(OSError), self.path.open(errors="replace") as lines:
            for line in lines:
                # A kill may have cut a line short.
                with suppress(ValueError, KeyError, TypeError):
                    entry = json.loads(line)
                    if all(entry[key] == own for key, own in self.header.items()):
                        self.recorded[entry["path"]] = float(entry["bytes"])

    def watch_in_background(self) -> None:
        """A file that no job reads is deleted before the next selection, so only a watcher sees its size."""

        def watch() -> None:
            while True:
                began = time.monotonic()
                for path in list(self.watched):
                    self.look_at(path)
                time.sleep(max(WATCH_SECONDS, 20 * (time.monotonic() - began)))

        threading.Thread(target=watch, daemon=True).start()

    def begin(self, path: str) -> None:
        self.watched[path] = None

    def look_at(self, path: str) -> None:
        size = size_of(path)
        with self.lock:
            if size is not None and path in self.watched:
                self.watched[path] = max(size, self.watched[path] or 0)

    def end(self, path: str) -> int | None:
        """The most that a finished job's file was seen to take. It is recorded for the next run."""
        self.look_at(path)
        with self.lock:
            size = self.watched.pop(path, None)
        if size is not None and self.recorded.get(path) != size:
            self.recorded[path] = size
            with suppress(OSError), self.path.open("a") as file:
                print(json.dumps({**self.header, "path": path, "bytes": size}), file=file)
        return size
