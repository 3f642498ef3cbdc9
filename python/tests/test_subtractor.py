import pickle

import numpy as np
import pytest
from backplate import BackplateWarning, Subtractor
from scenes import assert_written_masks_equal, overlap, scene, wall


def masks_by(subtractor, frames):
    return np.stack([subtractor.apply(frame) for frame in frames])


def test_masks_equal_those_of_live(command, colour):
    command("live", colour, "--masks masks.tif --size 64x40 --fps 10")
    assert_written_masks_equal(masks_by(Subtractor(size=(64, 40), fps=10), colour))


@pytest.mark.parametrize("gain", [np.uint8(1), np.uint16(100), 1 / 255])
def test_it_learns_the_scene(gain):
    subtractor = Subtractor()
    assert subtractor.getBackgroundImage() is None
    masks = masks_by(subtractor, scene(120) * gain)
    assert overlap(masks[-1], 119) > 0.9
    np.testing.assert_allclose(subtractor.getBackgroundImage() / gain, wall(), atol=5)


def test_it_stands_in_for_opencvs(colour):
    ours, theirs = Subtractor(), Subtractor(bgr=True)
    mask = np.empty(colour.shape[1:3], np.uint8)
    for frame in colour:
        assert theirs.apply(frame[..., ::-1].copy(), mask, -1) is mask
        np.testing.assert_array_equal(mask, ours.apply(frame))
    np.testing.assert_array_equal(theirs.getBackgroundImage()[..., ::-1], ours.getBackgroundImage())
    with pytest.warns(BackplateWarning, match="learningRate"):
        theirs.apply(colour[0], learningRate=0.01)
    with pytest.raises(TypeError, match="NoneType"):
        theirs.apply(None)


def test_floats_beyond_the_first_frames_range_are_not_clipped_in_silence(grey):
    frames = [np.zeros(grey.shape[1:]), *grey.astype(float)]
    with pytest.warns(BackplateWarning, match="value_range"):
        masks_by(Subtractor(), frames)
    assert masks_by(Subtractor(value_range=(0, 255)), frames).any()


def test_it_is_pickled_until_its_first_frame(grey):
    subtractor = Subtractor(polarity="darker")
    copy = pickle.loads(pickle.dumps(subtractor))
    np.testing.assert_array_equal(masks_by(copy, grey), masks_by(subtractor, grey))
    with pytest.raises(TypeError, match="before its first frame"):
        pickle.dumps(subtractor)


def test_settings_that_need_a_recording_are_refused():
    with pytest.raises(TypeError, match="leave out `every`"):
        Subtractor(every=2)
    with pytest.raises(ValueError, match="`fit_start`"):
        Subtractor(fit_start=2)
