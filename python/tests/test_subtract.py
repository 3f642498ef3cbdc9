import re
import subprocess
from datetime import timedelta
from fractions import Fraction
from pathlib import Path

import backplate
import numpy as np
import pandas as pd
import pytest
from backplate._settings import parse
from scenes import HEIGHT, WIDTH, assert_written_masks_equal, corners, overlap, scene

KINDS = {
    "uint8": lambda frames: frames,
    "uint16": lambda frames: frames.astype(np.uint16) * 16,
    "big-endian": lambda frames: (frames.astype(np.uint16) * 200).astype(">u2"),
    "int16": lambda frames: frames.astype(np.int16) - 100,
    "float32": lambda frames: frames.astype(np.float32) / 255,
    "float64 with gaps": lambda frames: np.where(frames == 100, np.nan, frames * 1e-5),
    "bool": lambda frames: frames > 125,
}


def test_masks_show_the_objects(grey):
    masks = backplate.subtract(grey)
    assert masks.shape == grey.shape and set(np.unique(masks)) == {0, 255}
    assert min(overlap(mask, step) for step, mask in enumerate(masks)) > 0.9


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("scene_name", ["grey", "colour"])
def test_masks_equal_the_command_lines(command, request, scene_name, kind):
    frames = KINDS[kind](request.getfixturevalue(scene_name))
    command("subtract", frames, "--masks masks.tif")
    assert_written_masks_equal(backplate.subtract(frames))


def test_a_long_recording_has_the_command_lines_segments(command):
    frames = scene(600, dimming=0.5)
    command("subtract", frames, "--masks masks.tif --fps 5 --window 30s --threshold 3")
    masks = backplate.subtract(frames, fps=5, window="30s", threshold=3)
    assert_written_masks_equal(masks)
    assert not np.array_equal(masks, backplate.subtract(frames, fps=5, threshold=3))


@pytest.mark.parametrize(
    ("flags", "keywords"),
    [
        ("--size 64x40 --grey", {"size": (64, 40), "gray": True}),
        ("--start 5 --end 1s --every 2", {"start": 5, "end": timedelta(seconds=1), "every": 2}),
        ("--channel 2 --cleanup off", {"channel": 2, "cleanup": False}),
        ("--region a=0,0,50,63 --min-area 30", {"region": {"a": (0, 0, 50, 63)}, "min_area": 30}),
        ("--plain --solver pca --rank 1", {"plain": True, "solver": "pca", "rank": np.int64(1)}),
        ("--fit-start 3 --fit-end 30", {"fit_start": 3, "fit_end": 30.0}),
    ],
)
def test_keywords_act_as_flags(command, colour, flags, keywords):
    command("subtract", colour, f"--masks masks.tif {flags}")
    assert_written_masks_equal(backplate.subtract(colour, **keywords))


@pytest.mark.parametrize(
    ("keywords", "key", "texts"),
    [
        ({"region": "a=0,0,9,0,9,9"}, "region", ["a=0,0,9,0,9,9"]),
        ({"region": {"a": np.array([[0, 0], [9, 0], [9, 9.5]])}}, "region", ["a=0,0,9,0,9,9.5"]),
        ({"exclude": [(0, 0), (9, 0), (9, 9)]}, "exclude", ["region1=0,0,9,0,9,9"]),
        ({"line": ["a=0,1,2,3", "b=4,5,6,7"]}, "line", ["a=0,1,2,3", "b=4,5,6,7"]),
        ({"param": {"alpha": 0.25}}, "param", ["alpha=0.25"]),
        ({"fps": Fraction(25, 2), "rank": None}, "fps", ["12.5"]),
        ({"model": Path("a b.model")}, "model", ["a b.model"]),
    ],
)
def test_values_take_their_natural_forms(keywords, key, texts):
    assert parse(keywords).__getstate__() == ([(key, text) for text in texts], None)


def test_every_setting_of_the_command_line_is_a_documented_keyword(program):
    usage = subprocess.check_output([program, "subtract", "--help"], text=True)
    keys = [key for key, *_ in backplate._core.setting_table()]
    assert len(keys) > 25
    for key in keys:
        assert re.search(rf"--{key}\b", usage)
        assert f"\n{key.replace('-', '_')} : " in backplate.subtract.__doc__
        parse({key.replace("-", "_"): None})


def test_keywords_win_over_a_settings_file(grey, tmp_path):
    (file := tmp_path / "settings.toml").write_text('polarity = "darker"\nend = 3\n')
    masks = backplate.subtract(grey, settings=file, polarity="lighter")
    assert len(masks) == 3 and masks[:, :30].any() and not masks[:, 30:].any()


def unaligned(frames):
    room = np.empty(frames.nbytes + 1, np.uint8)[1:].view(frames.dtype).reshape(frames.shape)
    room[...] = frames
    return room


LAYOUTS = {
    "fortran": np.asfortranarray,
    "list": list,
    "planar": lambda frames: np.moveaxis(np.moveaxis(frames, -1, 1).copy(), 1, -1),
    "cropped": lambda frames: np.pad(frames, 1)[1:-1, 1:-1, 1:-1, 1:-1],
    "padded rows": lambda frames: np.pad(frames, [(0, 0), (0, 0), (0, 3), (0, 0)])[:, :, :WIDTH],
    "reversed": lambda frames: np.flip(np.flip(frames).copy()),
    "unaligned": unaligned,
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_memory_order_makes_no_difference(colour, layout):
    frames = colour.astype(np.uint16) << 8
    model, arranged = backplate.Background.fit(frames), LAYOUTS[layout](frames)
    np.testing.assert_array_equal(backplate.Background.fit(arranged).plate, model.plate)
    np.testing.assert_array_equal(model.split(arranged[7]).mask, model.split(frames[7]).mask)


def test_a_memory_map_is_read_in_place(grey, tmp_path):
    np.save(tmp_path / "frames.npy", grey)
    mapped = np.load(tmp_path / "frames.npy", mmap_mode="r")
    np.testing.assert_array_equal(backplate.subtract(mapped), backplate.subtract(grey))


def test_a_lazy_reader_is_asked_for_the_sample_and_then_in_order(grey):
    asked = []

    class Reader:
        def __len__(self):
            return 400

        def __getitem__(self, index):
            asked.append(index)
            return grey[index % len(grey)]

    backplate.subtract(Reader(), sample=20, camera="static")
    assert asked[-400:] == list(range(400)) and len(asked) < 450


@pytest.mark.parametrize(
    ("frames", "error", "words"),
    [
        ("clip.mp4", TypeError, "file's name"),
        (iter([]), TypeError, "has no index"),
        (None, TypeError, "has no index"),
        ([], ValueError, "is empty"),
        ([None], TypeError, "frames[0] is of type NoneType"),
        (np.zeros((9, 9)), ValueError, "(T, H, W)"),
        (np.zeros((9, 9, 3)), ValueError, "(T, H, W)"),
        (np.zeros((4, 0, 9)), ValueError, "shape (0, 9)"),
        (np.zeros((4, 9, 9, 4)), ValueError, "drop alpha"),
        (np.zeros((4, 3, 9, 9)), ValueError, "colours last"),
        (np.zeros((4, 9, 9), complex), TypeError, "integers or floats"),
        (np.zeros((2, 1, 40000), np.uint8), ValueError, "outside the limits"),
        ([np.zeros((9, 9), "u1")] * 5 + [np.zeros((9, 8), "u1")], ValueError, "frames[5]"),
        ([np.zeros((9, 9), "u1")] * 5 + [np.zeros((9, 9), "u2")], TypeError, "uint8 is expected"),
    ],
)
def test_wrong_frames_are_refused_by_cause(frames, error, words):
    with pytest.raises(error, match=re.escape(words)):
        backplate.subtract(frames)


@pytest.mark.parametrize(
    ("keywords", "error", "words"),
    [
        ({"min_are": 3}, TypeError, "did you mean `min_area`"),
        ({"min_area": -1}, ValueError, "`min_area` cannot be `-1`"),
        ({"threshold": (12, 5)}, ValueError, "`threshold` cannot be `12, 5`"),
        ({"absorb_after": 30}, ValueError, "with its unit"),
        ({"region": np.zeros((HEIGHT, WIDTH))}, TypeError, "list of numbers or points"),
        ({"threshold": object()}, TypeError, "`threshold` cannot be of type object"),
        ({"fit_start": 41}, ValueError, "`fit_start` is 41"),
        ({"channel": 2}, ValueError, "no channel 2"),
        ({"model": "absent.model"}, ValueError, "absent.model"),
        ({"settings": {"rank": 1}}, TypeError, "file's name"),
        ({"outputs": {"sumary": "a.csv"}}, ValueError, "no output `sumary`"),
        ({"threads": 0}, ValueError, "`threads` is 0"),
        ({"progress": True}, TypeError, "give tqdm"),
        ({"value_range": (1, 1)}, ValueError, "(least, greatest)"),
    ],
)
def test_wrong_keywords_are_refused_by_name(grey, keywords, error, words):
    with pytest.raises(error, match=re.escape(words)):
        backplate.subtract(grey, **keywords)


def test_tracks_follow_the_objects(grey):
    tracks = pd.DataFrame(backplate.track(grey, individuals=2))
    assert len(tracks) == 2 * len(grey)
    by_height = sorted((rows for _, rows in tracks.groupby("track")), key=lambda it: it.y.mean())
    for which, rows in enumerate(by_height):
        expected = np.array([corners(frame - 1)[which] for frame in rows.frame]) + 6
        np.testing.assert_allclose(rows[["y", "x"]], expected, atol=1)


def test_tracks_equal_the_command_lines(command, colour):
    flags = "--fps 10 --start 3 --scale 10px=2cm --zone left=0,0,40,63"
    command("subtract", colour, f"--tracks tracks.csv {flags}")
    tracks = backplate.track(colour, fps=10, start=3, scale="10px=2cm", zone="left=0,0,40,63")
    written = pd.read_csv("tracks.csv").fillna({"region": ""})
    assert len(written) > len(colour) and set(written.region) == {"", "left"}
    pd.testing.assert_frame_equal(pd.DataFrame(tracks), written, check_dtype=False, atol=0.051)


def test_outputs_equal_the_command_lines_and_replace_nothing_unasked(command, colour):
    flags = "--line mid=48,0,48,63 --crossings crossings.csv --summary summary.csv --overlay a.tif"
    command("subtract", colour, flags)
    outputs = {"crossings": "crossings.csv", "summary": "summary.csv", "overlay": Path("a.tif")}
    written = {path: Path(path).read_bytes() for path in outputs.values()}
    assert written["crossings.csv"].count(b"mid") == 2
    for path in written:
        Path(path).write_bytes(b"mine")
    with pytest.raises(ValueError, match="exists"):
        backplate.track(colour, line={"mid": (48, 0, 48, 63)}, outputs=outputs)
    backplate.track(colour, line={"mid": (48, 0, 48, 63)}, outputs=outputs, overwrite=True)
    assert written == {path: Path(path).read_bytes() for path in written}


def test_an_empty_scene_has_the_columns_and_no_rows():
    tracks = pd.DataFrame(backplate.track(np.full((10, 20, 20), 80, np.uint8)))
    assert tracks.empty and list(tracks)[:5] == ["frame", "time_s", "track", "x", "y"]
