#!/bin/sh
# Installs those of the named needs that are missing: venv, pango, chromium, firefox, webkit, npm.
set -eu

found() { command -v "$1" >/dev/null 2>&1; }
library() { PATH="$PATH:/sbin:/usr/sbin" ldconfig -p 2>/dev/null | grep -q "$1"; }

present() {
    case $1 in
        venv) "${PYTHON:-python3}" -c 'import ensurepip' 2>/dev/null ;;
        pango) { library libpangoft2-1.0 && library libharfbuzz-subset; } || brew list pango >/dev/null 2>&1 ;;
        chromium) found chromium || found chromium-browser ;;
        firefox) found firefox-esr || found firefox ;;
        # Only apt's packages for WebKit are known here. Without them, its tests are skipped.
        webkit) [ "$manager" != apt-get ] || { found WebKitWebDriver && found xvfb-run && found xauth; } ;;
        *) found "$1" ;;
    esac
}

packages_for() {
    case $manager:$1 in
        apt-get:venv) "${PYTHON:-python3}" -c 'import sys; print("python%d.%d-venv" % sys.version_info[:2])' ;;
        apt-get:pango) echo libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0 ;;
        apt-get:firefox) grep -q '^ID=ubuntu' /etc/os-release && echo firefox || echo firefox-esr ;;
        apt-get:webkit) echo webkit2gtk-driver xvfb xauth ;;
        brew:npm) echo node ;;
        *) echo "$1" ;;
    esac
}

manager=
for candidate in brew dnf apt-get; do
    if found $candidate; then manager=$candidate; fi
done

missing=
for need in "$@"; do
    present "$need" || missing="$missing $(packages_for "$need")"
done
[ -n "$missing" ] || exit 0

if [ -z "$manager" ]; then
    echo "These system packages are missing:$missing. Install them with your package manager, then run make again." >&2
    exit 1
fi

sudo=
if [ $manager != brew ] && [ "$(id -u)" != 0 ]; then
    if ! found sudo; then
        echo "System packages are missing. Ask an administrator to run: $manager install$missing" >&2
        exit 1
    fi
    sudo=sudo
fi

echo "Installing missing system packages with ${sudo:+sudo }$manager:$missing"
case $manager in
    apt-get)
        $sudo apt-get update -qq
        $sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing
        ;;
    dnf) $sudo dnf install -y $missing ;;
    brew) brew install $missing ;;
esac
