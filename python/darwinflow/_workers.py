"""Calling a user's functions in other processes or threads."""

import os
import signal
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, Future
from contextlib import contextmanager
from typing import Any

Submit = Callable[..., Future[Any]]

# The functions that this process is to call, if it is one of our workers.
_functions: Sequence[Callable[..., Any]] = ()


class Workers:
    """The arguments `workers` and `executor`."""

    def __init__(self, workers: int | Executor | None, executor: Executor | None) -> None:
        if hasattr(workers, "submit"):
            workers, executor = None, workers
        if workers is None:
            workers = 1 if executor is None else getattr(executor, "_max_workers", -1)
        if workers == -1:
            workers = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        if not isinstance(workers, int) or workers < 1:
            cure = "give a number of processes, -1 for one on each core, or a concurrent.futures executor"
            raise ValueError(f"`workers` is {workers!r:.60}\n  help: {cure}")
        self.count = workers
        self.executor = executor

    @contextmanager
    def calling(self, functions: Sequence[Callable[..., Any]]) -> Iterator[Submit | None]:
        """Gives `submit(index, argument)`, which starts one of the functions, or `None` if they are to run here."""
        if not functions or self.executor is None and self.count == 1:
            yield None
        elif executor := self.executor:
            yield lambda index, argument: executor.submit(functions[index], argument)
        else:
            from concurrent.futures import ProcessPoolExecutor

            pool = ProcessPoolExecutor(self.count, initializer=_begin, initargs=(functions,))
            try:
                # A fork is safest before the engine has started its threads.
                pool.submit(int).result()
                yield lambda index, argument: pool.submit(_call, index, argument)
            finally:
                # Calls that are still running are of no use now, and may take hours.
                for process in list(pool._processes.values()):
                    process.terminate()
                pool.shutdown()


def _begin(functions: Sequence[Callable[..., Any]]) -> None:
    global _functions
    _functions = functions
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)


def _call(index: int, argument: Any) -> Any:
    return _functions[index](argument)
