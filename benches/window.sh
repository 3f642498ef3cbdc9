#!/usr/bin/env bash
# Times the real window on a clip, and on an hour-long file made by repeating it.
# Without a display it runs under Xvfb. docs/window.md explains the figures.
set -euo pipefail
clip=${1:?usage: benches/window.sh CLIP}
backplate=${BACKPLATE:-$(dirname "$0")/../target/release/backplate}
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT

hour=$scratch/hour.${clip##*.}
ffmpeg -v error -stream_loop -1 -i "$clip" -t 3600 -an -c copy "$hour"

screen=()
[ -n "${DISPLAY:-}${WAYLAND_DISPLAY:-}" ] || screen=(xvfb-run -a -s '-screen 0 1440x900x24')
for input in "$clip" "$hour"; do
    echo "$input"
    "${screen[@]}" "$backplate" time-window "$input"
done
