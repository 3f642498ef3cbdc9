"""From a video to tracks in pandas, and a plot of them. It writes tracks.csv and tracks.png.

Needs: pip install av pandas matplotlib tqdm
"""

import argparse

import av
import backplate
import pandas as pd
from matplotlib.figure import Figure
from tqdm import tqdm

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("video", help="short enough for its frames to fit in memory")
parser.add_argument("--individuals", type=int, help="how many are in view throughout")
arguments = parser.parse_args()

with av.open(arguments.video) as video:
    fps = video.streams.video[0].average_rate
    frames = [frame.to_ndarray(format="rgb24") for frame in video.decode(video=0)]

columns = backplate.track(frames, fps=fps, individuals=arguments.individuals, progress=tqdm)
tracks = pd.DataFrame(columns)
tracks.to_csv("tracks.csv", index=False)
print(tracks.groupby("track").agg(frames=("frame", "size"), mean_speed=("speed", "mean")))

figure = Figure(figsize=(11, 4), layout="constrained")
scene, speeds = figure.subplots(1, 2)
plate = backplate.Background.fit(frames).plate
# Positions count from the picture's corner, not from the centre of its first pixel.
scene.imshow(plate, extent=(0, plate.shape[1], plate.shape[0], 0))
for _, rows in tracks.groupby("track"):
    scene.plot(rows.x, rows.y, linewidth=1)
    speeds.plot(rows.time_s, rows.speed, linewidth=1)
scene.set(title="Paths on the empty scene", xlabel="x (px)", ylabel="y (px)")
speeds.set(title="Speed", xlabel="time (s)", ylabel="px/s")
figure.savefig("tracks.png", dpi=120)
