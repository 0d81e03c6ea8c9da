"""Python functions as a study's configurations, and as a tuning's target."""

import hashlib
import inspect
import json
import struct
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from contextlib import suppress
from functools import partial
from numbers import Real
from typing import Any

from . import _core
from ._evaluation import matrix
from ._workers import Submit

Function = Callable[..., Any]

# The arguments that a run fills in.
OF_THE_RUN = ("seed", "instance", "evaluations", "time_limit")


def name_of(function: Function) -> str:
    if isinstance(function, partial):
        stated = [*map(str, function.args), *(f"{key}={value}" for key, value in function.keywords.items())]
        return " ".join([name_of(function.func), *stated])[:80]
    return str(getattr(function, "__name__", type(function).__name__)).strip("<>")


def defaults_of(function: Function) -> dict[str, Any]:
    """The arguments whose defaults a file can hold."""
    defaults = {name: own.default for name, own in inspect.signature(function).parameters.items()}
    return {
        name: own for name, own in defaults.items() if isinstance(own, int | float | str) and name not in OF_THE_RUN
    }


class Functions:
    """The functions of one call, by the keys under which the settings and the journal know them."""

    def __init__(self) -> None:
        self.by_key: dict[str, Function] = {}
        self.failures: list[BaseException] = []
        self.futures: set[Future[Any]] = set()

    def key_of(self, function: Function) -> str:
        """Its name and a hash of its code, so that work is not resumed with a function that has been edited."""
        for key, known in self.by_key.items():
            if known is function:
                return key
        code, plain = "", function.func if isinstance(function, partial) else function
        with suppress(OSError, TypeError):
            code = inspect.getsource(plain)
        # Closures share their code, and differ in the values that they have captured.
        with suppress(TypeError, ValueError):
            captured = inspect.getclosurevars(plain).nonlocals.items()
            code += "".join(f"{name}={own!r}" for name, own in captured if isinstance(own, Real | str))
        key = f"{name_of(function)} #{hashlib.sha256(code.encode()).hexdigest()[:8]}"
        while key in self.by_key:
            key += "+"
        self.by_key[key] = function
        return key

    def named(self, value: Any, key: str = "") -> Any:
        """Settings in which each function is replaced by its key."""
        if callable(value) and key == "configuration":
            value = {"function": value}
        if callable(value) and key in ("function", "program.function"):
            return self.key_of(value)
        if isinstance(value, Mapping):
            table = {name: self.named(own, name) for name, own in value.items()}
            if callable(function := value.get("function")) and key == "program":
                table["parameters"] = {**defaults_of(function), **table.get("parameters", {})}
            elif callable(function) and key == "configuration":
                program = {own: table.pop(own) for own in ("function", "parameters") if own in table}
                table = {"name": name_of(function), "program": program, **table}
            return table
        return [self.named(own, key) for own in value] if isinstance(value, list | tuple) else value

    def arguments(self) -> dict[str, list[str]]:
        """What each function takes. One with `**kwargs` takes all that a run has."""

        def names(function: Function) -> list[str]:
            all_ = inspect.signature(function).parameters.values()
            return [name for own in all_ for name in (OF_THE_RUN if own.kind is own.VAR_KEYWORD else [own.name])]

        return {key: names(function) for key, function in self.by_key.items()}

    def calls(self) -> list[Function]:
        """Each function as one that takes a dict of arguments."""
        return [partial(_value, function) for function in self.by_key.values()]

    def answer(self, submit: Submit | None, reply: _core.Reply, key: str, arguments: str) -> None:
        def done(future: Future[float]) -> None:
            self.futures.discard(future)
            try:
                reply.send(struct.pack("d", future.result()), [])
            except BaseException as failure:
                self.failures.append(failure)

        if submit is None:
            reply.send(struct.pack("d", _value(self.by_key[key], json.loads(arguments))), [])
        else:
            self.futures.add(future := submit(list(self.by_key).index(key), json.loads(arguments)))
            future.add_done_callback(done)

    def check(self) -> None:
        """Raises what a function has raised in a worker."""
        if self.failures:
            raise self.failures[0]

    def abandon(self) -> None:
        for future in list(self.futures):
            future.cancel()


def _value(function: Function, arguments: dict[str, Any]) -> float:
    returned = function(**arguments)
    values = matrix([getattr(returned, "fun", returned)])
    if values.size != 1:
        raise ValueError(f"`{name_of(function)}` returned {values.size} values\n  help: return the one to minimize")
    return float(values.item())
