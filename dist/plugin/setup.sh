#!/bin/sh
# Runs when a session starts. Unpacks this plugin's executables into the Tenter home, unless that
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
"$home/bin/tenter" run-hook --at-least @VERSION@ >/dev/null 2>&1 ||
    sh "$root/install.sh" "$root" --no-hosts >/dev/null

# Claude Code starts the other hooks through this link, with no shell.
data=${CLAUDE_PLUGIN_DATA:-}
if [ -n "$data" ] && [ "$(readlink "$data/bin")" != "$home/bin" ]; then
    mkdir -p "$data"
    ln -sfn "$home/bin" "$data/bin"
fi
