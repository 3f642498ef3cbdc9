"""The manual's page and the example, run as they are written."""

import re
import runpy
import sys
from pathlib import Path

import av
import matplotlib.image
import pandas as pd
import pytest
import tifffile
from scenes import scene

ROOT = Path(__file__).parents[2]


@pytest.fixture(autouse=True)
def footage(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    frames = scene(70).repeat(2, 1).repeat(2, 2)
    tifffile.imwrite("stack.tif", frames.astype("u2") * 16)
    with av.open("clip.mp4", "w") as file:
        stream = file.add_stream("mpeg4", rate=10, bit_rate=4_000_000)
        stream.height, stream.width = frames.shape[1:]
        for frame in frames:
            file.mux(stream.encode(av.VideoFrame.from_ndarray(frame, "gray")))
        file.mux(stream.encode())


def test_the_manuals_code_runs():
    names = {}
    page = (ROOT / "docs/python.md").read_text(encoding="utf-8")
    for code in re.findall(r"```python\n(.*?)```", page, re.DOTALL):
        exec(code, names)  # noqa: S102
    assert names["masks"].shape == (70, 126, 194) and names["masks"].any()
    assert names["mask"].any() and names["tracks"].track.nunique() == 2
    assert names["parts"].converged and names["outliers"][:5].all()


def test_the_example_finds_tracks_and_plots_them(monkeypatch):
    monkeypatch.setattr(sys, "argv", ["plot_tracks.py", "clip.mp4", "--individuals", "2"])
    runpy.run_path(str(ROOT / "python/examples/plot_tracks.py"), run_name="__main__")
    tracks = pd.read_csv("tracks.csv")
    assert len(tracks) == 2 * 70 and tracks.time_s.max() == 6.9
    assert tracks.speed.median() == pytest.approx(40, abs=2)
    assert matplotlib.image.imread("tracks.png").std() > 0.1
