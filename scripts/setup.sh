# shellcheck shell=bash disable=SC2034
# Sourced by the other scripts. Sets $root, and defines `need` and `use_python`.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

say() { printf '%s\n' "$*" >&2; }
fail() { say "error: $*"; exit 1; }

# The packages that a manager has for a purpose: build, window, test, python or deb.
packages_for() {
    case $1/$2 in
        apt-get/build) echo build-essential pkg-config clang libclang-dev \
            libav{codec,device,format,util}-dev libswscale-dev ;;
        apt-get/window) echo libgl1 libegl1 libgl1-mesa-dri libxkbcommon-x11-0 \
            libx11-xcb1 libxcursor1 libxi6 libfontconfig1 ;;
        apt-get/test) echo ffmpeg xvfb xauth xdotool ;;
        apt-get/python) echo python3-venv ;;
        apt-get/deb) echo dpkg-dev gettext-base ;;
        # Files, not names: Fedora's FFmpeg and RPM Fusion's are different packages.
        dnf/build) echo gcc /usr/bin/pkg-config clang clang-devel \
            pkgconfig\(lib{avcodec,avdevice,avformat,avutil,swscale}\) ;;
        dnf/window) echo mesa-libGL mesa-libEGL mesa-dri-drivers libxkbcommon-x11 \
            libX11-xcb libXcursor libXi fontconfig ;;
        dnf/test) echo /usr/bin/ffmpeg xorg-x11-server-Xvfb xorg-x11-xauth xdotool ;;
        dnf/python) echo python3 ;;
        brew/build) echo pkgconf ffmpeg ;;
        brew/python) echo python ;;
    esac
}

is_installed() {
    case $1 in
        apt-get) dpkg-query --show --showformat '${db:Status-Status}' "$2" | grep -q '^installed' ;;
        dnf) rpm --query --whatprovides "$2" ;;
        brew) brew list --versions "$2" ;;
    esac >/dev/null 2>&1
}

as_root() {
    if [ "$(id -u)" = 0 ]; then
        "$@"
    elif command -v sudo >/dev/null; then
        sudo "$@"
    else
        fail "there is no sudo; as root, run: $*"
    fi
}

install_with() {
    local manager=$1
    shift
    say "Installing with $manager: $*"
    case $manager in
        apt-get)
            # One broken source of the user's should not stop packages that come from another.
            as_root apt-get update -qq || say "warning: apt-get update failed; trying anyway"
            as_root env DEBIAN_FRONTEND=noninteractive \
                apt-get install -qq -y --no-install-recommends "$@" ;;
        dnf) as_root dnf install -y "$@" ;;
        brew) brew install "$@" ;;
    esac >&2
}

# Stops before a long build or test run that this FFmpeg cannot pass.
check_ffmpeg_for() {
    case $1 in
        # With FFMPEG_DIR set, the build takes FFmpeg from there and not from pkg-config.
        build) [ -n "${FFMPEG_DIR:-}" ] || pkg-config --exists 'libavcodec >= 58.134' libavdevice ||
            fail "Backplate needs the development files of FFmpeg 4.4 or later, with libavdevice;" \
                "install them, or build with: cargo build --release --no-default-features --features gui" ;;
        test) ffmpeg -fps_mode passthrough -version >/dev/null 2>&1 ||
            fail "the tests need the ffmpeg command of release 5.1 or later; put one on the PATH" ;;
    esac
}

# need PURPOSE...: installs the system packages that are missing for them.
need() {
    local manager purpose package missing=()
    command -v cargo >/dev/null || fail "Rust is not installed; get it from https://rustup.rs"
    for manager in apt-get dnf brew ''; do
        command -v "$manager" >/dev/null && break
    done
    [ -n "$manager" ] || pkg-config --exists libav{codec,device,format,util} libswscale ||
        fail "found no apt-get, dnf or brew; install pkg-config, clang and FFmpeg's development files"
    for purpose in "$@"; do
        for package in $(packages_for "$manager" "$purpose"); do
            is_installed "$manager" "$package" || missing+=("$package")
        done
    done
    [ ${#missing[@]} = 0 ] || install_with "$manager" "${missing[@]}"
    for purpose in "$@"; do check_ffmpeg_for "$purpose"; done
}

# use_python REQUIREMENTS...: enters the one Python environment of the checks, with these installed.
# Call it in $root. It sets $target, the absolute path of Cargo's target folder.
use_python() {
    python3 -c 'import sys; sys.exit(sys.version_info < (3, 11))' ||
        fail "the checks need Python 3.11 or later as python3"
    mkdir -p "${CARGO_TARGET_DIR:-target}"
    target=$(cd "${CARGO_TARGET_DIR:-target}" && pwd)
    export VIRTUAL_ENV=$target/python-env PIP_DISABLE_PIP_VERSION_CHECK=1
    "$VIRTUAL_ENV/bin/pip" --version >/dev/null 2>&1 || python3 -m venv --clear "$VIRTUAL_ENV"
    PATH=$VIRTUAL_ENV/bin:$PATH
    pip install --quiet --no-compile "${@/#/--requirement=}"
}
