"""How long work reports its progress and its warnings."""

import inspect
import operator
import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, Protocol, SupportsIndex, TypeAlias, runtime_checkable

MOST_THREADS = 1024


class BackplateWarning(UserWarning):
    """Something to know about a result, which did not stop the work."""


@runtime_checkable
class Bar(Protocol):
    """The part of a tqdm bar that is used."""

    total: Any

    def reset(self) -> Any: ...
    def update(self, n: Any, /) -> Any: ...
    def set_description(self, desc: Any, /) -> Any: ...
    def close(self) -> Any: ...


Callback: TypeAlias = Callable[[str, int, int | None], object]
Progress: TypeAlias = Callback | Bar | type[Bar] | None


def warn(message: str) -> None:
    """Warn, from the line that called this package."""
    frame, level = inspect.currentframe(), 1
    while frame and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    warnings.warn(message, BackplateWarning, stacklevel=level)


def whole_number(name: str, value: SupportsIndex, least: int, most: int) -> int:
    wanted = f"`{name}` is {value!r}: give a whole number from {least} to {most}"
    if isinstance(value, bool) or not isinstance(value, SupportsIndex):
        raise TypeError(wanted)
    if not least <= operator.index(value) <= most:
        raise ValueError(wanted)
    return operator.index(value)


class Job:
    """What the compiled code calls while it works."""

    warn = staticmethod(warn)

    def __init__(self, show: Callback | None, threads: int | None) -> None:
        self.threads = 0 if threads is None else whole_number("threads", threads, 1, MOST_THREADS)
        self._show = show
        self._latest: tuple[str, int, int | None] | None = None

    def progress(self, stage: str, done: int, total: int | None) -> None:
        self._latest = stage, done, total
        if self._show is not None:
            self._show(stage, done, total)

    def finish(self) -> None:
        """Complete the last stage, as the library reports only the start of each step."""
        if self._latest is not None:
            stage, done, total = self._latest
            self.progress(stage, total or done, total or done)


class BarDriver:
    """Shows one stage after another on a bar."""

    def __init__(self, bar: Bar) -> None:
        self._bar, self._stage, self._done = bar, "", 0

    def __call__(self, stage: str, done: int, total: int | None) -> None:
        self._bar.total = total
        if stage != self._stage or done < self._done:
            self._stage, self._done = stage, 0
            self._bar.reset()
            self._bar.set_description(stage)
        self._bar.update(done - self._done)
        self._done = done


@contextmanager
def running(progress: Progress = None, threads: int | None = None) -> Iterator[Job]:
    with ExitStack() as stack:
        if isinstance(progress, type) and hasattr(progress, "set_description"):
            progress = progress()
            stack.callback(progress.close)
        show: Any = BarDriver(progress) if isinstance(progress, Bar) else progress
        if show is not None and not callable(show):
            raise TypeError(
                f"`progress` is {show!r}: give tqdm, a tqdm bar, or a function of "
                "(stage, done, total)"
            )
        job = Job(show, threads)
        yield job
        job.finish()
