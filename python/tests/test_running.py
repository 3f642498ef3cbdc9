"""Threads, signals, progress and warnings."""

import io
import multiprocessing
import signal
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import backplate
import numpy as np
import pytest
from tqdm import tqdm

LONG = 1_000_000


class Repeated:
    def __init__(self, frames, length, on_read=lambda index: None):
        self.frames, self.length, self.on_read, self.reads = frames, length, on_read, 0

    def __len__(self):
        return self.length

    def __getitem__(self, index):
        self.reads += 1
        self.on_read(index)
        return self.frames[index % len(self.frames)]


def test_progress_comes_on_the_calling_thread_and_reaches_the_total(grey):
    calls = []
    backplate.subtract(grey, progress=lambda *call: calls.append((*call, threading.get_ident())))
    assert calls[-1][:3] == ("Making masks", 40, 40)
    assert {call[3] for call in calls} == {threading.get_ident()}
    assert "Sampling frames" in [call[0] for call in calls]


def test_tqdm_shows_progress(grey, capsys):
    with tqdm(file=io.StringIO()) as bar:
        backplate.subtract(grey, progress=bar)
        assert (bar.n, bar.total, bar.desc) == (40, 40, "Making masks: ")
    backplate.subtract(grey, progress=tqdm)
    assert "40/40" in capsys.readouterr().err


def test_ctrl_c_interrupts(grey):
    frames = Repeated(grey, LONG)
    frames.on_read = lambda _: frames.reads == 500 and signal.raise_signal(signal.SIGINT)
    # A test run that was started in the background inherits a deaf ear.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        backplate.subtract(frames)
    signal.signal(signal.SIGINT, before)
    assert 500 <= frames.reads < LONG / 2


def test_an_exception_from_progress_stops_the_work(grey):
    frames = Repeated(grey, LONG)
    with pytest.raises(ZeroDivisionError):
        backplate.track(frames, progress=lambda *_: 1 / 0)
    assert frames.reads < LONG / 2


@pytest.mark.parametrize("gain", [np.uint8(1), 1.0])
def test_a_readers_exception_comes_through(grey, gain):
    frames = Repeated(grey * gain, 40, lambda index: index == 30 and {}["lost"])
    with pytest.raises(KeyError, match="lost"):
        backplate.subtract(frames)


def test_a_reader_that_seeks_is_never_asked_twice_at_once(grey):
    class Decoder(Repeated):
        def __getitem__(self, index):
            self.position = index
            time.sleep(1e-3)
            assert self.position == index
            return super().__getitem__(index)

    # Each segment is sampled while the pass reads ahead.
    assert backplate.subtract(Decoder(grey, 200), window="2s", sample=16).any()


def test_warnings_name_keywords_and_the_callers_line(grey):
    with pytest.warns(backplate.BackplateWarning, match="`min_area` is above `max_area`") as caught:
        backplate.subtract(grey, min_area=9, max_area=1)
    assert [warning.filename for warning in caught] == [__file__]


@pytest.mark.parametrize("name", ["decompose", "apply", "split"])
def test_other_threads_run_meanwhile(grey, name):
    frames, subtractor = grey.repeat(4, 1).repeat(4, 2), backplate.Subtractor()
    model, matrix = backplate.Background.fit(frames), np.ones((500, 500), order="F")
    work = {
        "decompose": lambda _: backplate.decompose(matrix),
        "apply": subtractor.apply,
        "split": model.split,
    }[name]
    turns, stop = [], threading.Event()

    def count_turns():
        while not stop.wait(1e-4):
            turns.append(1)

    # With so long an interval, another thread runs only if this one lets go of the GIL.
    interval, other = sys.getswitchinterval(), threading.Thread(target=count_turns)
    sys.setswitchinterval(1000)
    try:
        other.start()
        turns.clear()
        ran = any(work(frame) is not None and turns for frame in list(frames) * 20)
    finally:
        stop.set()
        sys.setswitchinterval(interval)
    other.join()
    assert ran


def test_calls_at_once_and_on_any_number_of_threads_agree(grey):
    with ThreadPoolExecutor(3) as pool:
        first, *rest = pool.map(lambda count: backplate.subtract(grey, threads=count), [1, 2, 5])
    assert first.any() and all(np.array_equal(first, other) for other in rest)


def use_everything(frames):
    subtractor, model = backplate.Subtractor(), backplate.Background.fit(frames)
    masks = [*backplate.subtract(frames), *map(subtractor.apply, frames)]
    return np.count_nonzero([*masks, model.split(frames[0]).mask])


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks by default")
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_forked_process_works_after_its_parent_has(grey):
    expected = use_everything(grey)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(use_everything, [grey]).get(timeout=120) == expected
