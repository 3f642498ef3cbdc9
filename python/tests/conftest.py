import os
import shutil
import subprocess

import numpy as np
import pytest
from scenes import scene


@pytest.fixture(scope="session")
def program():
    path = os.environ.get("BACKPLATE") or shutil.which("backplate")
    assert path, "set BACKPLATE to the program, or run scripts/test-python"
    return os.path.abspath(path)


@pytest.fixture
def command(program, tmp_path, monkeypatch):
    """Runs the program in an empty folder, which is also the test's working folder."""
    monkeypatch.chdir(tmp_path)

    def run(name, values, flags):
        file = "input.csv" if name == "pca" else "input.npy"
        np.savetxt(file, values, delimiter=",") if name == "pca" else np.save(file, values)
        subprocess.run([program, name, file, *flags.split()], check=True)

    return run


@pytest.fixture(scope="session")
def grey():
    return scene(40)


@pytest.fixture(scope="session")
def colour(grey):
    frames = np.stack([grey, grey // 2 + 20, 200 - grey // 3], axis=-1)
    frames.flags.writeable = False
    return frames
