"""Keywords as the text that the command line's flags take."""

import os
import textwrap
from collections.abc import Callable, Collection, Iterable, Mapping
from datetime import timedelta
from numbers import Number
from typing import Any, TypeAlias, TypeVar

import numpy as np

from . import _core

Path: TypeAlias = str | os.PathLike[str]
Value: TypeAlias = Path | float | Number | np.generic | timedelta | Iterable[Any] | None
Documented = TypeVar("Documented", bound=Callable[..., Any])

# The groups of settings that need no new fit.
MASK_GROUPS = ("Mask", "Regions")


def parse(
    keywords: Mapping[str, Value],
    base: _core.Settings | None = None,
    only: Collection[str] | None = None,
) -> _core.Settings:
    """`base` or the defaults, then the file `settings`, then the other keywords.

    `only` has the groups and keys that a fitted model still takes.
    """
    settings = _core.Settings() if base is None else base.copy()
    file = keywords.get("settings")
    if isinstance(file, str | os.PathLike):
        settings.load(file)
    elif file is not None:
        raise TypeError(f"`settings` is {file!r}: give a file's name, or unpack a dict with **")
    for keyword, value in keywords.items():
        if keyword == "settings":
            continue
        key, group, is_list = _core.Settings.find(keyword)
        if only is not None and key not in only and group not in only:
            raise TypeError(f"`{keyword}` cannot be changed here: give it to Background.fit")
        if isinstance(value, np.ndarray) and value.ndim == 2 and value.shape[1] > 4:
            raise TypeError(f"`{keyword}` is a picture: give a list of numbers or points")
        if value is not None:
            for item in items_of(value) if is_list else [value]:
                settings.set(key, text_of(item, keyword, "x" if key == "size" else ", "))
    return settings


def items_of(value: Value) -> list[Any]:
    """The values of a flag that can be repeated. A list of numbers or of points is one value."""
    if isinstance(value, Mapping):
        return [f"{name}={text_of(item, str(name))}" for name, item in value.items()]
    if isinstance(value, str) or not isinstance(value, Iterable):
        return [value]
    items = list(value)
    is_one = any(isinstance(it, Number) or np.shape(it) in [(2,), (1, 2)] for it in items)
    return [items] if is_one else items


def text_of(value: Value, keyword: str, separator: str = ", ") -> str:
    """A list's commas have a space after them, so that none is read as a decimal comma."""
    if isinstance(value, str | os.PathLike):
        return os.fspath(value)
    if isinstance(value, bool | np.bool_):
        return "on" if value else "off"
    if isinstance(value, timedelta):
        return f"{value.total_seconds()}s"
    if isinstance(value, Number):
        return str(value).removesuffix(".0")
    if isinstance(value, np.ndarray) and value.ndim == 0:
        return text_of(value.item(), keyword)
    if isinstance(value, Iterable) and not isinstance(value, Mapping | bytes):
        return separator.join(text_of(item, keyword) for item in value)
    raise TypeError(
        f"`{keyword}` cannot be of type {type(value).__name__}: give text as its flag takes it, "
        "a number, or a list of numbers or points"
    )


def lists_settings(call: Documented) -> Documented:
    """Add every setting to a docstring, from the table that also gives the flags."""
    lines = ["", "Settings", "--------", "settings : FILE.toml", "    A file of them. Keywords win"]
    for key, _, value_name, help_text in _core.setting_table():
        lines.append(f"{key.replace('-', '_')} : {value_name}")
        lines += textwrap.wrap(help_text, 96, initial_indent="    ", subsequent_indent="    ")
    first, _, rest = (call.__doc__ or "").partition("\n")
    call.__doc__ = "\n".join([first, textwrap.dedent(rest).rstrip(), *lines])
    return call
