#!/bin/sh
# Installs Tenter @VERSION@ on Linux, for a project whose entries are committed.
set -eu

case $(uname -m) in
    x86_64) target=x86_64-unknown-linux-musl sum='@x86_64-unknown-linux-musl@' ;;
    aarch64) target=aarch64-unknown-linux-musl sum='@aarch64-unknown-linux-musl@' ;;
    *) echo "Tenter has no release for $(uname -m)" >&2 && exit 1 ;;
esac
name=tenter-@VERSION@-$target
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
curl --fail --silent --show-error --location --retry 3 --output "$scratch/archive" \
    "${TENTER_SOURCE:-@ADDRESS@}/$name.tar.gz"
echo "$sum  $scratch/archive" | sha256sum --check --quiet
tar -xzf "$scratch/archive" -C "$scratch"
"$scratch/$name/tenter" install --no-hosts

# The environment's owner sets this to the digest that `tenter trust --dry-run` prints.
# Settings that differ from it stay untrusted, and the guard works all the same.
if [ -n "${TENTER_TRUST:-}" ]; then
    cd "${TENTER_PROJECT:-.}"
    "$scratch/$name/tenter" trust --only "$TENTER_TRUST" || true
fi
