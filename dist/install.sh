#!/bin/sh
# Installs Tenter from a release archive, on Linux or macOS.
set -eu

default_source='' # the release address

usage() {
    cat <<'END'
Usage: install.sh [SOURCE] [OPTION]...

SOURCE is a release's address, a folder that holds a release, or one archive.
SHA256SUMS must be beside the archive. Options go to `tenter install`.
END
}

fail() {
    printf 'install.sh: %s\n' "$1" >&2
    exit "${2:-1}"
}

has() {
    command -v "$1" >/dev/null 2>&1
}

this_target() {
    case $(uname -m) in
        x86_64 | amd64) arch=x86_64 ;;
        aarch64 | arm64) arch=aarch64 ;;
        *) fail "there is no release for the processor $(uname -m)" ;;
    esac
    case $(uname -s) in
        Linux) echo "$arch-unknown-linux-musl" ;;
        Darwin)
            # Under Rosetta, uname names the emulated processor.
            [ "$(sysctl -n hw.optional.arm64 2>/dev/null)" != 1 ] || arch=aarch64
            echo "$arch-apple-darwin"
            ;;
        MINGW* | MSYS* | CYGWIN*) fail "on Windows, run install.ps1" ;;
        *) fail "there is no release for the system $(uname -s)" ;;
    esac
}

# Copies the file $1 of the release to the scratch folder.
fetch() {
    case $folder in
        *://*)
            if has curl; then
                curl --fail --silent --show-error --location --output "$scratch/$1" --url "$folder/$1"
            elif has wget; then
                wget -q -O "$scratch/$1" "$folder/$1"
            else
                fail "a download needs curl or wget"
            fi
            ;;
        *) cp -- "$folder/$1" "$scratch/$1" ;;
    esac || fail "cannot get $folder/$1"
}

sha256() {
    if has sha256sum; then
        sha256sum
    elif has shasum; then
        shasum -a 256
    else
        fail "the checksum needs sha256sum or shasum"
    fi
}

# Prints "SUM NAME" for each archive of this machine that SHA256SUMS lists.
listed() {
    tr -d '\r' <"$scratch/SHA256SUMS" |
        sed -n "s/^[^0-9A-Fa-f]*\([0-9A-Fa-f]\{64\}\)[ *]*\(tenter-[^/ ]*-$target\.tar\.gz\) *\$/\1 \2/p"
}

# Sets `archive`, unless the user named one, and `expected`.
choose_archive() {
    lines=$(listed | awk -v name="$archive" 'name == "" || $2 == name { print tolower($1), $2 }' | sort -u)
    case $(printf '%s' "$lines" | grep -c .) in
        0) fail "SHA256SUMS lists no ${archive:-archive} for this machine ($target)" ;;
        1) expected=${lines% *} archive=${lines#* } ;;
        *) fail "SHA256SUMS lists several archives for $target: name the one to install" ;;
    esac
}

main() {
    source=$default_source
    case ${1:-} in
        -h | --help) usage && exit ;;
        '' | -*) ;;
        *) source=$1 && shift ;;
    esac
    [ -n "$source" ] || fail "name a release's address, folder or archive (see --help)" 2
    case $source in
        */*.tar.gz) folder=${source%/*} archive=${source##*/} ;;
        *.tar.gz) folder=. archive=$source ;;
        *) folder=${source%/} archive='' ;;
    esac
    target=$(this_target)

    scratch=$(mktemp -d)
    trap 'rm -rf "$scratch"' EXIT
    trap 'exit 1' HUP INT TERM
    if [ -n "${TENTER_SHA256SUMS:-}" ]; then
        cp -- "$TENTER_SHA256SUMS" "$scratch/SHA256SUMS"
    else
        fetch SHA256SUMS
    fi
    choose_archive
    fetch "$archive"
    actual=$(sha256 <"$scratch/$archive")
    [ "${actual%% *}" = "$expected" ] ||
        fail "$archive does not match its checksum, so nothing was installed"

    tar -xzf "$scratch/$archive" -C "$scratch"
    tenter=$scratch/${archive%.tar.gz}/tenter
    "$tenter" --version 2>/dev/null ||
        fail "cannot run programs in $scratch: set TMPDIR to a folder that allows it"
    "$tenter" install "$@"
}

# Last, so that a download that was cut off does nothing.
main "$@"
