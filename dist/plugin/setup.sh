#!/bin/sh
# Runs when a session starts. Installs this plugin's release into the Tenter home, unless that
# holds the same release or a newer one.
set -eu

root=$(dirname "$0")
case $(uname -s) in
    MINGW* | MSYS* | CYGWIN*) exec powershell -NoProfile -ExecutionPolicy Bypass -File "$root/setup.ps1" ;;
esac
home=${TENTER_HOME:-$HOME/.tenter}
case $home in
    \~ | \~/*) home=$HOME${home#?} ;;
esac

# The host would take any output for the hook's reply.
if ! "$home/bin/tenter" run-hook --at-least @VERSION@ >/dev/null 2>&1; then
    # A plugin that carries no archive gets it from the release, and still knows its checksum.
    published='@SOURCE@'
    source=$root
    ls "$root"/*.tar.gz >/dev/null 2>&1 || source=${TENTER_SOURCE:-$published}
    TENTER_SHA256SUMS=$root/SHA256SUMS sh "$root/install.sh" "$source" --no-hosts >/dev/null
fi

# Claude Code starts the other hooks through this link, with no shell.
data=${CLAUDE_PLUGIN_DATA:-}
if [ -n "$data" ] && [ "$(readlink "$data/bin")" != "$home/bin" ]; then
    mkdir -p "$data"
    ln -sfn "$home/bin" "$data/bin"
fi
