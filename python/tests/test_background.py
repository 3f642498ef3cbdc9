import pickle
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from backplate import Background, BackplateWarning, subtract
from scenes import HEIGHT, WIDTH, assert_written_masks_equal, overlap, wall

FIXTURES = Path(__file__).parents[2] / "tests/fixtures"


def masks_by(model, frames):
    with ThreadPoolExecutor(3) as pool:
        return np.stack([split.mask for split in pool.map(model.split, frames)])


@pytest.mark.parametrize(
    ("flags", "keywords"),
    [
        ("", {}),
        ("--size 64x40 --region a=0,0,50,63", {"size": "64x40", "region": "a=0,0,50,63"}),
        ("--grey --threshold 4", {"grey": True, "threshold": 4}),
    ],
)
def test_models_and_masks_equal_the_command_lines(command, colour, flags, keywords):
    command("subtract", colour, f"--masks masks.tif --save-model theirs {flags}")
    model = Background.fit(colour, **keywords)
    model.save("ours")
    assert Path("ours").read_bytes() == Path("theirs").read_bytes()
    assert_written_masks_equal(masks_by(model, colour))
    assert_written_masks_equal(masks_by(Background.load("theirs", **keywords), colour))
    assert_written_masks_equal(subtract(colour, model="ours", **keywords))


@pytest.mark.parametrize("gain", [np.uint8(1), np.uint16(100), 1 / 255, -3.0])
def test_pictures_are_in_the_frames_units(grey, gain):
    model = Background.fit(grey * gain)
    assert model.shape == (HEIGHT, WIDTH) and model.rank >= 1
    for picture in [model.plate, model.split(grey[5] * gain).background]:
        np.testing.assert_allclose(picture / gain, wall(), atol=3)


def test_bgr_frames_give_bgr_pictures(colour):
    flipped = colour[..., ::-1].copy()
    ours, theirs = Background.fit(colour).split(colour[3]), Background.fit(flipped, bgr=True)
    np.testing.assert_array_equal(theirs.split(flipped[3]).background[..., ::-1], ours.background)


def test_a_pickle_keeps_the_settings_and_the_range(colour):
    frames = colour / 7
    model = Background.fit(frames, channel=1, exclude=(0, 0, 97, 30), min_area=5)
    copy = pickle.loads(pickle.dumps(model))
    masks = masks_by(copy, frames)
    assert masks[:, 30:].any() and not masks[:, :30].any()
    np.testing.assert_array_equal(masks, masks_by(model, frames))
    split = pickle.loads(pickle.dumps(copy.split(frames[0])))
    np.testing.assert_array_equal(split.background, model.split(frames[0]).background)


def test_a_loaded_model_needs_the_range_of_floats(grey, tmp_path):
    frames, path = grey / 255, tmp_path / "model"
    model = Background.fit(frames)
    model.save(path)
    with pytest.raises(TypeError, match="value_range"):
        Background.load(path).split(frames[4])
    loaded = Background.load(path, value_range=model.value_range)
    assert overlap(loaded.split(frames[4]).mask, 4) > 0.9
    with pytest.warns(BackplateWarning, match="outside 0 to 1"):
        loaded.split(grey[4])


def test_split_takes_the_settings_of_masks_for_one_call(grey):
    model = Background.fit(grey)
    assert not model.split(grey[0], min_area=500).mask.any()
    assert overlap(model.split(grey[0]).mask, 0) > 0.9
    with pytest.raises(TypeError, match="`rank` cannot be changed"):
        model.split(grey[0], rank=2)


def test_wrong_frames_and_files_are_refused(grey, tmp_path):
    model = Background.fit(grey)
    with pytest.raises(ValueError, match="63×97, where 97×63"):
        model.split(grey[0].T)
    with pytest.raises(TypeError, match="uint8 is expected"):
        model.split(grey[0] / 255)
    with pytest.raises(FileNotFoundError):
        Background.load(tmp_path / "absent")
    with pytest.raises(ValueError, match="not a background model"):
        Background.load(__file__)
    with pytest.raises(OSError, match=tmp_path.name):
        model.save(tmp_path)


def test_every_stored_model_loads():
    ranks = [Background.load(path).rank for path in FIXTURES.glob("background-v*.model")]
    assert len(ranks) >= 2 and min(ranks) >= 1
