"""What can be searched, and its points as a user's function gets them."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core, _toml
from ._work import rewording

Packed = tuple[int, bytearray, bytearray]


@dataclass(frozen=True)
class Bitstream:
    """A genome of `bits`, of `fields` with so many values each, and of `constants` within bounds."""

    bits: int = 0
    constants: Sequence[tuple[float, float]] = ()
    fields: Sequence[int] = ()


class Chromosome(NamedTuple):
    """A point of a `Bitstream`. For a vectorized function, each array has a row for each point."""

    bits: NDArray[np.int64]
    constants: NDArray[np.float64]
    fields: NDArray[np.int64]


@dataclass(frozen=True)
class Permutation:
    """An order of the numbers from 0 to `size` - 1."""

    size: int


Bounds = ArrayLike | Mapping[str, Any] | Bitstream | Permutation


class Space(ABC):
    """Turns the engine's numbers into points."""

    #: The space as the engine reads it.
    genes: dict[str, Any]

    def problem(self, objectives: int, has_constraints: bool, is_vectorized: bool, workers: int) -> str:
        facts = {"has_constraints": has_constraints, "is_vectorized": is_vectorized, "workers": workers}
        return _toml.document({"genes": self.genes, "objectives": objectives, **facts})

    @abstractmethod
    def batch(self, packed: Packed) -> Any:
        """Some points together, for a vectorized function."""

    def points(self, packed: Packed) -> Sequence[Any]:
        return list(self.batch(packed))

    @abstractmethod
    def point(self, described: Any) -> Any:
        """A point from `result.json`."""

    def front(self, described: list[Any]) -> Any:
        return [self.point(own) for own in described]


def space_of(bounds: Bounds, x0: Any) -> Space:
    if isinstance(bounds, Mapping):
        if x0 is not None and not hasattr(x0, "keys"):
            raise ValueError("`x0` has no names, but the parameters have\n  help: give a dict")
        return Named(bounds, {} if x0 is None else dict(x0))
    if not isinstance(bounds, Bitstream | Permutation):
        return Reals(bounds, x0)
    if x0 is not None:
        raise ValueError("`x0` is for bounds and named parameters\n  help: drop it")
    return Bits(bounds) if isinstance(bounds, Bitstream) else Orders(bounds)


def _rows(count: int, numbers: bytearray, kind: type[np.int64 | np.float64]) -> NDArray[Any]:
    return np.frombuffer(numbers, kind).reshape(count, len(numbers) // 8 // max(count, 1))


def _pairs(bounds: Any) -> NDArray[np.float64]:
    if hasattr(bounds, "lb"):
        bounds = np.column_stack(np.broadcast_arrays(bounds.lb, bounds.ub))
    try:
        pairs = np.array(bounds, dtype=float)
    except (TypeError, ValueError):
        pairs = np.zeros(1)
    if pairs.size and (pairs.ndim != 2 or pairs.shape[1] != 2 or not np.isfinite(pairs).all()):
        cure = "give a finite (low, high) for each variable, such as [(-5, 5)] * 3"
        raise ValueError(f"{bounds!r:.60} are no bounds\n  help: {cure}")
    if pairs.size and (is_fixed := pairs[:, 0] == pairs[:, 1]).any():
        cure = "take it out of the bounds, and set it in your function"
        raise ValueError(f"variable {is_fixed.argmax()} has equal bounds\n  help: {cure}")
    return pairs


class Reals(Space):
    def __init__(self, bounds: Any, x0: Any) -> None:
        start = None if x0 is None else np.asarray(x0, dtype=float).ravel()
        pairs = _pairs(bounds)
        if start is not None and len(start) != len(pairs):
            # SciPy's `Bounds` may state one pair for all variables.
            if len(pairs) != 1 or not hasattr(bounds, "lb"):
                raise ValueError(f"`x0` has {len(start)} numbers for {len(pairs)} bounds\n  help: give one for each")
            pairs = pairs.repeat(len(start), axis=0)
        self.genes = {"reals": {"bounds": pairs, "start": start}}

    def batch(self, packed: Packed) -> NDArray[np.float64]:
        return _rows(packed[0], packed[2], np.float64)

    def point(self, described: Any) -> NDArray[np.float64]:
        return np.array(described, dtype=float)

    front = point


class Orders(Space):
    def __init__(self, permutation: Permutation) -> None:
        self.genes = {"permutation": permutation.size}

    def batch(self, packed: Packed) -> NDArray[np.int64]:
        return _rows(packed[0], packed[1], np.int64)

    def point(self, described: Any) -> NDArray[np.int64]:
        return np.array(described, dtype=np.int64)

    front = point


class Bits(Space):
    def __init__(self, genome: Bitstream) -> None:
        self.bits = genome.bits
        self.genes = {"bitstream": {**vars(genome), "constants": _pairs(genome.constants)}}

    def batch(self, packed: Packed) -> Chromosome:
        wholes = _rows(packed[0], packed[1], np.int64)
        return Chromosome(wholes[:, : self.bits], _rows(packed[0], packed[2], np.float64), wholes[:, self.bits :])

    def points(self, packed: Packed) -> list[Chromosome]:
        return list(map(Chromosome, *self.batch(packed)))

    def point(self, described: Any) -> Chromosome:
        bits, fields = (np.array(described[key], dtype=np.int64) for key in ("bits", "fields"))
        return Chromosome(bits, np.array(described["constants"], dtype=float), fields)


class Named(Space):
    def __init__(self, parameters: Mapping[str, Any], start: Mapping[str, Any]) -> None:
        if unknown := start.keys() - parameters.keys():
            raise ValueError(f"`x0` names `{min(unknown)}`, which is no parameter\n  help: check its spelling")
        tables = {name: parameter_table(name, stated) for name, stated in parameters.items()}
        self.choices = {name: list(table["values"]) for name, table in tables.items() if "values" in table}
        self.labels = {name: _labels(choices) for name, choices in self.choices.items()}
        for name, table in tables.items():
            if name in start or "start" in table:
                table["start"] = self._label(name, start.get(name, table.get("start")))
            if name in self.labels:
                table["values"] = self.labels[name]
            if isinstance(conditions := table.get("when"), Mapping):
                listed = {other: own if isinstance(own, list) else [own] for other, own in conditions.items()}
                table["when"] = {other: [self._label(other, one) for one in own] for other, own in listed.items()}
        self.genes = {"named": tables}
        with rewording():
            self.names = _core.parameter_names(self.problem(1, False, False, 1))

    def _label(self, name: str, value: Any) -> Any:
        choices = self.choices.get(name, [])
        return self.labels[name][choices.index(value)] if value in choices else value

    def points(self, packed: Packed) -> list[dict[str, Any]]:
        def value(name: str, is_whole: bool, number: float) -> Any:
            return self.choices[name][int(number)] if name in self.choices else int(number) if is_whole else number

        places = {name: (place, is_whole) for place, (name, is_whole) in enumerate(self.names)}
        columns = [(name, *places[name]) for name in self.genes["named"]]
        # A parameter that does not apply is NaN.
        return [
            {name: value(name, is_whole, row[place]) for name, place, is_whole in columns if row[place] == row[place]}
            for row in _rows(packed[0], packed[2], np.float64).tolist()
        ]

    def batch(self, packed: Packed) -> dict[str, NDArray[Any]]:
        points = self.points(packed)
        return {name: np.array([point.get(name, np.nan) for point in points]) for name in self.genes["named"]}

    def point(self, described: Any) -> dict[str, Any]:
        def value(name: str) -> Any:
            own = described[name]
            return self.choices[name][self.labels[name].index(own)] if name in self.choices else own

        return {name: value(name) for name in self.genes["named"] if name in described}


def parameter_table(name: str, stated: Any) -> dict[str, Any]:
    """A parameter as a simulation's file states it."""
    match stated:
        case Mapping():
            return dict(stated)
        case range() if len(stated) > 1 and stated.step > 0:
            return {"range": [stated[0], stated[-1]], "step": stated.step}
        case np.ndarray():
            return parameter_table(name, stated.tolist())
        case [Real() as low, Real() as high] if not isinstance(low, bool):
            if isinstance(stated, list):
                cure = f"write ({low}, {high}) for a range, or {{'values': {stated}}} for two choices"
                raise ValueError(f"`{name}`: {stated} may be a range or a choice\n  help: {cure}")
            return {"range": stated}
        case list() | tuple() | range():
            return {"values": stated}
    cure = "write (low, high), a range, a list of choices, or a dict such as {'range': (0.1, 10), 'log': True}"
    raise ValueError(f"`{name}`: {stated!r:.60} is no parameter\n  help: {cure}")


def _labels(choices: list[Any]) -> list[Any]:
    """What the engine calls each choice. Any object can be one, but the engine knows only numbers and text."""
    plain = [choice.item() if isinstance(choice, np.generic) else choice for choice in choices]
    if all(isinstance(own, str) or isinstance(own, int | float) and abs(own) < 1e18 for own in plain):
        return plain
    return [f"{index}: {getattr(choice, '__name__', choice)!s:.40}" for index, choice in enumerate(choices)]
