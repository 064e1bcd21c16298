name: Build

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  RUSTUP_TOOLCHAIN: "1.94"

jobs:
  linux:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v7
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --component clippy,rustfmt
      - name: Install a virtual screen
        run: |
          sudo apt-get -qq update
          sudo apt-get -qq install --no-install-recommends xvfb xauth xdotool \
            libgl1 libgl1-mesa-dri libglx-mesa0 libxcursor1 libxi6 libxinerama1 libxrandr2 libxkbcommon0
      - run: .ci/run

  windows-and-macos:
    strategy:
      fail-fast: false
      matrix:
        os: [windows-2025, macos-26]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v7
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - run: cargo xtask test --rust
      - run: cargo xtask test --engine
        if: ${{ !cancelled() }}

  package:
    runs-on: ubuntu-24.04
    timeout-minutes: 150
    steps:
      - uses: actions/checkout@v7
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - name: Install Wine and QEMU
        run: |
          sudo apt-get -qq update
          sudo apt-get -qq install --no-install-recommends wine wine64 qemu-user libc6-arm64-cross
      - run: cargo xtask package --all
      - uses: actions/upload-artifact@v7
        with:
          name: voxnav
          path: target/dist/voxnav-*.zip
          if-no-files-found: error
      - run: cargo xtask test-platforms

  # The tests above use a library that each system built for itself. This uses the one that ships.
  zip:
    needs: package
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04-arm, windows-2025, windows-11-arm, macos-26, macos-15-intel]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v7
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - uses: actions/download-artifact@v8
        with:
          name: voxnav
      - run: cargo xtask test-platforms readme --zip voxnav-*.zip

  release:
    if: github.ref_type == 'tag'
    needs: [linux, windows-and-macos, zip]
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      contents: write
    env:
      GH_TOKEN: ${{ github.token }}
      GH_REPO: ${{ github.repository }}
      TAG: ${{ github.ref_name }}
    steps:
      - uses: actions/download-artifact@v8
        with:
          name: voxnav
      - name: Attach the zip to the tag's release
        run: |
          zip=voxnav-${TAG#v}.zip
          if [[ ! -f $zip ]]; then
            echo "::error::The tag $TAG doesn't match the version in Cargo.toml. Change one of them."
            exit 1
          fi
          gh release view "$TAG" >/dev/null 2>&1 || gh release create "$TAG" --verify-tag --title "VoxNav ${TAG#v}" --notes "See CHANGELOG.md."
          gh release upload "$TAG" "$zip" --clobber
