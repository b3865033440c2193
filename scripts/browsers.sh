#!/bin/sh
# Runs a command with CHROMIUM and FIREFOX set to browsers. It takes them from the environment or
# PATH, installs Firefox from conda-forge where it can, and downloads a browser if there is none.
set -eu
here=$(dirname "$0")
chromium=${CHROMIUM:-$(command -v chromium || command -v chromium-browser || command -v google-chrome || true)}
firefox=${FIREFOX:-$(command -v firefox || command -v firefox-esr || true)}
if [ -z "$firefox" ] && "$here/conda-prefix.sh" --available; then
  firefox=$("$here/conda-prefix.sh" firefox firefox gtk3 alsa-lib)/firefox
fi
if [ -z "$chromium$firefox" ]; then
  cache=${TENSORLET_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/tensorlet}
  chromium=$(npx browsers install chrome@stable --path "$cache/chrome" --format '{{path}}')
fi
exec env CHROMIUM="$chromium" FIREFOX="$firefox" "$@"
