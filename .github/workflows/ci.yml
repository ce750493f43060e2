name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:
  schedule:
    - cron: '17 3 * * 1'

permissions:
  contents: read

jobs:
  debian:
    name: ${{ matrix.command }}
    runs-on: ubuntu-24.04
    container: debian:12
    strategy:
      fail-fast: false
      matrix:
        command: [.ci/run, scripts/demo, scripts/matrix]
    steps:
      - run: apt-get update && apt-get install -y bzip2 ca-certificates git python3
      - uses: actions/checkout@v4
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - run: ${{ matrix.command }}

  arm-linux:
    runs-on: ubuntu-24.04-arm
    steps:
      - uses: actions/checkout@v4
      - run: scripts/demo
      - run: scripts/test host

  apple:
    runs-on: macos-15
    steps:
      - uses: actions/checkout@v4
      - run: cmake --preset macos && cmake --build --preset macos
      - run: build/macos/tools/armlet-info
      - run: ctest --preset macos --label-exclude dataset
      - run: cmake --preset ios && cmake --build --preset ios

  android:
    name: NDK ${{ matrix.ndk }}
    runs-on: ubuntu-24.04
    strategy:
      fail-fast: false
      matrix:
        ndk: [23.2.8568313, 24.0.8215888, 25.2.9519653, 26.3.11579264, 27.2.12479018, 28.2.13676358, newest]
    steps:
      - uses: actions/checkout@v4
      - name: Choose the NDK
        env:
          VERSION: ${{ matrix.ndk }}
        run: |
          ndk=$ANDROID_NDK_LATEST_HOME
          if [ "$VERSION" != newest ]; then
            "$ANDROID_HOME/cmdline-tools/latest/bin/sdkmanager" "ndk;$VERSION"
            ndk=$ANDROID_HOME/ndk/$VERSION
          fi
          printf "%s=$ndk\n" ANDROID_NDK ANDROID_NDK_HOME ANDROID_NDK_ROOT >>"$GITHUB_ENV"
      - run: scripts/build-android
