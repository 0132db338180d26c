name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

env:
  CARGO_INCREMENTAL: 0
  CARGO_TERM_COLOR: always
  RUSTUP_TOOLCHAIN: 1.95.0

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, windows-2025]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v5
      - run: rustup toolchain install ${{ env.RUSTUP_TOOLCHAIN }} --profile minimal
      - run: cargo xtask ci test

  checks:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - uses: mamba-org/setup-micromamba@v2
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - run: rustup toolchain install ${{ env.RUSTUP_TOOLCHAIN }} --profile default
      # As root, so that xtask can install Wine and make namespaces.
      - run: sudo --preserve-env env "PATH=$PATH" cargo xtask ci lint scripts dependencies dist e2e wine

  dist:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-24.04, target: x86_64-unknown-linux-musl, builder: cross, try: script }
          - { os: ubuntu-24.04, target: aarch64-unknown-linux-musl, builder: cross }
          - { os: macos-15, target: x86_64-apple-darwin, builder: cargo }
          - { os: macos-15, target: aarch64-apple-darwin, builder: cargo, try: script }
          - { os: windows-2025, target: x86_64-pc-windows-msvc, builder: cargo, try: powershell }
          - { os: windows-2025, target: aarch64-pc-windows-msvc, builder: cargo }
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v5
      - run: rustup toolchain install ${{ env.RUSTUP_TOOLCHAIN }} --profile minimal --component rust-src --target ${{ matrix.target }}
      - if: matrix.builder == 'cross'
        run: cargo xtask setup cross valgrind
      - run: cargo xtask dist --target ${{ matrix.target }} --builder ${{ matrix.builder }} --std-from-source
      - if: matrix.try
        run: cargo xtask try-dist ${{ matrix.try }}
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: target/dist/tenter-*
          if-no-files-found: error

  publish:
    if: startsWith(github.ref, 'refs/tags/v')
    needs: [test, checks, dist]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
      # For trusted publishing, so that no token is stored.
      id-token: write
    steps:
      - uses: actions/checkout@v5
      - uses: actions/download-artifact@v5
        with:
          path: target/dist
          merge-multiple: true
      # Its npm knows trusted publishing.
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      - run: rustup toolchain install ${{ env.RUSTUP_TOOLCHAIN }} --profile minimal
      - run: cargo xtask publish "$GITHUB_REF_NAME"
        env:
          GH_TOKEN: ${{ github.token }}
      - uses: pypa/gh-action-pypi-publish@release/v1
        with:
          packages-dir: target/dist/wheels
          skip-existing: true
