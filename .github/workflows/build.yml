name: Build

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

env:
  RUSTUP_TOOLCHAIN: "1.94"

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --component clippy,rustfmt
      - name: Install a virtual screen
        run: |
          sudo apt-get -qq update
          sudo apt-get -qq install --no-install-recommends xvfb xauth xdotool \
            libgl1 libgl1-mesa-dri libglx-mesa0 libxcursor1 libxi6 libxinerama1 libxrandr2 libxkbcommon0
      - run: .ci/run

  library:
    strategy:
      fail-fast: false
      matrix:
        # Each name is the one in addons/voxnav/voxnav.gdextension.
        # Linux is built on an old system, so that the library asks for an old glibc.
        include:
          - os: ubuntu-22.04
            target: x86_64-unknown-linux-gnu
            built: libvoxnav.so
            name: libvoxnav.linux.x86_64.so
          - os: ubuntu-22.04-arm
            target: aarch64-unknown-linux-gnu
            built: libvoxnav.so
            name: libvoxnav.linux.arm64.so
          - os: windows-latest
            target: x86_64-pc-windows-msvc
            built: voxnav.dll
            name: voxnav.windows.x86_64.dll
            # Players then need no Visual C++ runtime.
            rustflags: -C target-feature=+crt-static
          - os: windows-latest
            target: aarch64-pc-windows-msvc
            built: voxnav.dll
            name: voxnav.windows.arm64.dll
            rustflags: -C target-feature=+crt-static
          - os: macos-latest
            target: x86_64-apple-darwin
            built: libvoxnav.dylib
            name: libvoxnav.macos.x86_64.dylib
          - os: macos-latest
            target: aarch64-apple-darwin
            built: libvoxnav.dylib
            name: libvoxnav.macos.arm64.dylib
    name: ${{ matrix.name }}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    defaults:
      run:
        shell: bash
    env:
      TARGET: ${{ matrix.target }}
      RUSTFLAGS: ${{ matrix.rustflags }}
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --target "$TARGET"
      - run: cargo build --locked --release --package voxnav-godot --target "$TARGET"
      - run: cp "target/$TARGET/release/${{ matrix.built }}" "${{ matrix.name }}"
      - uses: actions/upload-artifact@v4
        with:
          name: library-${{ matrix.target }}
          path: ${{ matrix.name }}
          if-no-files-found: error

  package:
    needs: [test, library]
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - uses: actions/download-artifact@v4
        with:
          pattern: library-*
          path: libraries
          merge-multiple: true
      - run: cargo xtask package --libraries libraries
      - uses: actions/upload-artifact@v4
        with:
          name: voxnav
          path: target/dist/voxnav-*.zip
          if-no-files-found: error
