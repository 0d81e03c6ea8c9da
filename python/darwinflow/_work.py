"""Waiting for the engine: its requests, warnings and progress, and Ctrl-C."""

import re
import sys
import threading
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from types import FrameType
from typing import Any, TypeVar

from . import _core
from ._results import Result

R = TypeVar("R", bound=Result)

# Work that ends sooner than this shows no progress.
QUIET_SECONDS = 2.0
REDRAW_SECONDS = 0.25

_stopped = threading.local()


class DarwinflowWarning(UserWarning):
    """Something was skipped or assumed, a setting had no effect, or a result has a caveat."""


def best_so_far() -> Result | None:
    """The result of this thread's last call, if Ctrl-C or an exception stopped it after it had found something."""
    return getattr(_stopped, "result", None)


@cache
def installed_command() -> str | None:
    """The `darwinflow` command of this installation. Simulations start their commands through it."""
    from importlib import metadata

    with suppress(metadata.PackageNotFoundError):
        for file in metadata.files("darwinflow") or []:
            if file.name in ("darwinflow", "darwinflow.exe"):
                return str(file.locate())
    return None


def reworded(message: str) -> str:
    """A message of the engine, with its options named as Python's arguments."""
    message = message.replace("`options.set` ", "").replace("`options.force`", "`force=True`")
    message = message.replace("`simulation.parameters.", "`")
    return re.sub(r"`(?:options|cluster|reading|schedule|cloud|storage)\.(\w+)`", r"`\1`", message)


@contextmanager
def rewording() -> Iterator[None]:
    """For calls of the engine alone. A user's own exception must stay as it is."""
    try:
        yield
    except (ValueError, RuntimeError, OSError) as error:
        error.args = (reworded(str(error)),)
        raise


def warn(message: str) -> None:
    """Warns at the user's own line."""
    frame: FrameType | None = sys._getframe()
    level = 1
    while frame and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    warnings.warn(reworded(message), DarwinflowWarning, stacklevel=level)


class ProgressLine:
    """One line on standard error. By default it shows only in a terminal or a notebook."""

    def __init__(self, is_wanted: bool | None) -> None:
        is_watched = "ipykernel" in sys.modules or sys.stderr is not None and sys.stderr.isatty()
        self.is_shown = is_watched if is_wanted is None else is_wanted
        self.began = time.monotonic()
        self.due = self.began + (0 if is_wanted else QUIET_SECONDS)
        self.width = 0

    def update(self, work: _core.Work) -> None:
        if self.is_shown and (now := time.monotonic()) >= self.due:
            self.due = now + REDRAW_SECONDS
            share, text = work.progress()
            if share:
                text = f"{share:4.0%}  {text}, {max((now - self.began) * (1 / share - 1), 0):.0f} s left"
            print(f"\r{text:{self.width}}", end="", file=sys.stderr, flush=True)
            self.width = len(text)

    def clear(self) -> None:
        if self.width:
            print(f"\r{'':{self.width}}\r", end="", file=sys.stderr, flush=True)
            self.width = 0

    def tell(self, message: str) -> None:
        if self.is_shown:
            self.clear()
            print(reworded(message), file=sys.stderr)


def follow(
    work: _core.Work,
    answer: Callable[..., None],
    wrap: Callable[[_core.Outcome], R],
    progress: bool | None,
    check: Callable[[], None] = lambda: None,
) -> R:
    """Serves the work until it ends. `answer` gets its requests, and `check` may raise an exception to stop it."""
    _stopped.result = None
    line = ProgressLine(progress)
    try:
        while (event := work.next())[0] != "done":
            check()
            if event[0] == "request":
                answer(*event[1:])
            elif event[0] == "warning":
                line.clear()
                warn(event[1])
            elif event[0] == "message":
                line.tell(event[1])
            line.update(work)
    except BaseException as stop:
        work.cancel()
        # A second Ctrl-C ends this wait, and leaves the work to end by itself.
        while work.next()[0] != "done":
            pass
        with suppress(ValueError, RuntimeError, OSError):
            outcome = work.finish()
            _stopped.result = outcome and wrap(outcome)
        if isinstance(stop, KeyboardInterrupt):
            _keep_result(stop)
        raise
    finally:
        line.clear()
    check()
    with rewording():
        outcome = work.finish()
    if outcome is None:
        raise RuntimeError("the work was cancelled before it had a result")
    result = wrap(outcome)
    if result.infeasible:
        warn(result.infeasible)
    return result


def _keep_result(stop: Any) -> None:
    stop.result = best_so_far()
    if stop.result is not None:
        stop.args = stop.args or ("darwinflow.best_so_far() has the result up to here",)
