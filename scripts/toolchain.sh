#!/bin/sh
# Prints the folders to put on PATH for Emscripten 4.0 or later, installing it if there is none.
set -eu
version=4.0.9
cache=${TENSORLET_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/tensorlet}

major=$(emcc -dumpversion 2>/dev/null | cut -d. -f1)
if [ "${major:-0}" -ge 4 ]; then
  dirname "$(command -v emcc)"
  exit
fi

if "$(dirname "$0")/conda-prefix.sh" --available; then
  # That package pins Binaryen 117; the output of 121 is smaller.
  binaryen=$("$(dirname "$0")/conda-prefix.sh" binaryen-121 binaryen=121)
  emscripten=$("$(dirname "$0")/conda-prefix.sh" "emscripten-$version" "emscripten=$version")
  echo "$binaryen:$emscripten"
  exit
fi

emsdk=$cache/emsdk-$version
if [ ! -f "$emsdk/installed" ]; then
  rm -rf "$emsdk"
  git clone --depth 1 --branch "$version" https://github.com/emscripten-core/emsdk "$emsdk" >&2
  "$emsdk/emsdk" install "$version" >&2
  "$emsdk/emsdk" activate "$version" >&2
  touch "$emsdk/installed"
fi
echo "$emsdk/upstream/emscripten:$(echo "$emsdk"/node/*/bin)"
