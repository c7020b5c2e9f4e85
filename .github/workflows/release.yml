# Builds every package, runs a model with the wheels and those for phones, and publishes them under
# the version in c_api/version.bzl.
name: release

on:
  workflow_dispatch:
    inputs:
      publish:
        description: Tag the commit and make a draft release
        type: boolean
        default: false

permissions:
  contents: read

jobs:
  c-package:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
      - run: |
          tools/bazel test //c_api:package_test //libtorch:tour_test
          tools/bazel build //c_api:package //java:mrt
          mkdir packages
          cp bazel-bin/c_api/mrt-*.tar.gz bazel-bin/java/mrt.jar packages
      - uses: actions/upload-artifact@v4
        with: { name: linux, path: packages }

  wheels:
    strategy:
      matrix:
        include:
          - { name: linux-x86_64, runner: ubuntu-24.04 }
          - { name: linux-arm64, runner: ubuntu-24.04, flags: --config=manylinux_arm64 }
          - { name: macos-arm64, runner: macos-15 }
          - { name: macos-x86_64, runner: macos-15-intel }
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
      - run: |
          tools/bazel build ${{ matrix.flags }} //python:wheel
          mkdir packages
          cp bazel-bin/python/wheel/*.whl packages
      - uses: actions/upload-artifact@v4
        with: { name: "wheel-${{ matrix.name }}", path: packages }

  installed-wheels:
    needs: wheels
    strategy:
      matrix:
        python: ["3.10", "3.x"]
        wheel:
          - { name: linux-x86_64, runner: ubuntu-24.04 }
          - { name: linux-arm64, runner: ubuntu-24.04-arm }
          - { name: macos-arm64, runner: macos-15 }
          - { name: macos-x86_64, runner: macos-15-intel }
    runs-on: ${{ matrix.wheel.runner }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with: { name: "wheel-${{ matrix.wheel.name }}" }
      - uses: actions/setup-python@v5
        with: { python-version: "${{ matrix.python }}" }
      - run: python/check_install.sh ./*.whl

  aars:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
      - run: |
          ANDROID_NDK_HOME=$ANDROID_NDK_LATEST_HOME tools/bazel build //java:aar
          cp -RL bazel-bin/java/maven mrt-repository
          chmod -R u+w mrt-repository
          zip -qr mrt-repository.zip mrt-repository
      - uses: actions/upload-artifact@v4
        with: { name: android, path: mrt-repository.zip }

  emulator:
    needs: aars
    runs-on: ubuntu-24.04
    strategy:
      matrix:
        include: [{ api: 21, arch: x86 }, { api: 35, arch: x86_64 }]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with: { name: android }
      - uses: actions/setup-java@v4
        with: { distribution: temurin, java-version: 17 }
      - uses: gradle/actions/setup-gradle@v4
        with: { gradle-version: "8.9" }
      - run: |
          unzip -q mrt-repository.zip -d examples/android
          sudo chmod a+rw /dev/kvm
      - uses: reactivecircus/android-emulator-runner@v2
        with:
          api-level: ${{ matrix.api }}
          arch: ${{ matrix.arch }}
          script: gradle -p examples/android assembleRelease connectedDebugAndroidTest

  xcframework:
    runs-on: macos-15
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
      - run: |
          tools/bazel run //swift:xcframework
          ditto -c -k --keepParent swift/CMrt.xcframework CMrt.xcframework.zip
          swift test --package-path swift
          pod ipc spec mrt.podspec
      - name: Run a model in the simulator
        working-directory: examples/ios
        run: |
          brew install xcodegen
          xcodegen
          phone=$(xcrun simctl list devices available | grep -m1 iPhone | grep -oE '[0-9A-F-]{36}')
          xcodebuild test -scheme Digits -destination "id=$phone" CODE_SIGNING_ALLOWED=NO
      - uses: actions/upload-artifact@v4
        with: { name: apple, path: CMrt.xcframework.zip }

  publish:
    if: inputs.publish
    needs: [c-package, emulator, installed-wheels, xcframework]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    env:
      GH_TOKEN: ${{ github.token }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with: { path: packages, merge-multiple: true }
      # SwiftPM and CocoaPods find the XCFramework through the tagged commit, which is on no branch.
      - run: |
          version=$(grep -oP '^VERSION = "\K[^"]+' c_api/version.bzl)
          swift/name_release.sh packages/CMrt.xcframework.zip \
            "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/releases/download/$version/CMrt.xcframework.zip"
          git -c user.name=github-actions -c user.email=github-actions@users.noreply.github.com \
            commit --all --message "Name the XCFramework of $version"
          git tag "$version"
          git push origin "$version"
          gh release create "$version" --draft --generate-notes packages/*
