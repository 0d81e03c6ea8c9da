"""Python's values as the TOML that the engine reads."""

import json
import os
from collections.abc import Mapping
from datetime import timedelta
from numbers import Integral, Real
from typing import Any


def literal(value: Any) -> str:
    """A value on one line. An entry of a dict that is `None` is left out."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    match value:
        case bool():
            return "true" if value else "false"
        case Integral():
            return str(int(value))
        case Real():
            return repr(float(value))
        case timedelta():
            return f'"{value.total_seconds()} s"'
        case str() | os.PathLike():
            return json.dumps(os.fspath(value), ensure_ascii=False).replace("\x7f", r"\u007f")
        case Mapping():
            return "{" + ", ".join(_entries(value)) + "}"
        case list() | tuple() | range():
            return "[" + ", ".join(map(literal, value)) + "]"
    raise ValueError(f"{value!r:.60} cannot be a setting\n  help: give a number, text, a path, a list or a dict")


def document(table: Mapping[str, Any]) -> str:
    return "\n".join(_entries(table))


def assignments(settings: Mapping[str, Any]) -> list[str]:
    """Keyword arguments as `--set` takes them."""
    return [f"{key}={literal(value)}" for key, value in settings.items() if value is not None]


def _entries(table: Mapping[Any, Any]) -> list[str]:
    return [f"{literal(str(key))} = {literal(value)}" for key, value in table.items() if value is not None]
