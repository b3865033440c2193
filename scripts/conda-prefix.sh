#!/bin/sh
# conda-prefix.sh NAME PACKAGE...  installs conda-forge packages once, in the user's cache folder,
#                                  and prints their bin folder.
# conda-prefix.sh --available      succeeds if there is an installer.
set -eu
installer=$(command -v micromamba || command -v mamba || command -v conda || true)
if [ "$1" = --available ]; then
  [ -n "$installer" ]
  exit
fi
prefix=${TENSORLET_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/tensorlet}/$1
shift
if [ ! -f "$prefix/installed" ]; then
  if [ -z "$installer" ]; then
    echo "Installing $* needs micromamba, mamba or conda on PATH." >&2
    exit 1
  fi
  echo "Installing $* in $prefix" >&2
  rm -rf "$prefix"
  "$installer" create --yes --quiet --prefix "$prefix" --override-channels -c conda-forge "$@" >&2
  touch "$prefix/installed"
fi
echo "$prefix/bin"
