# Pushing a tag such as v1.2.0 builds omghc for each system and publishes the archives as a release.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { target: x86_64-unknown-linux-gnu, os: ubuntu-22.04 }
          - { target: aarch64-unknown-linux-gnu, os: ubuntu-22.04-arm }
          - { target: aarch64-apple-darwin, os: macos-15 }
          - { target: x86_64-apple-darwin, os: macos-15-intel }
          - { target: x86_64-pc-windows-msvc, os: windows-2025 }
    runs-on: ${{ matrix.os }}
    env:
      TARGET: ${{ matrix.target }}
      # Otherwise the program needs vcruntime140.dll, which Windows does not come with.
      CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS: -C target-feature=+crt-static
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - name: Build
        run: |
          rustup toolchain install stable --profile minimal --no-self-update
          cargo +stable install --locked --path . --target "$TARGET" --no-track --root "omghc-$TARGET"
      - name: Check that the tag names this version
        if: github.ref_type == 'tag'
        run: |
          "omghc-$TARGET/bin/omghc" --version | grep -F -- "${GITHUB_REF_NAME#v}"
      - name: Pack
        run: |
          dir=omghc-$TARGET
          "$dir/bin/omghc" man "$dir/share/man/man1"
          cp -R README.md LICENSE docs completions "$dir"
          mkdir dist
          if [[ $RUNNER_OS == Windows ]]; then
            7z a "dist/$dir.zip" "$dir"
          else
            tar -czf "dist/$dir.tar.gz" "$dir"
          fi
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.target }}
          path: dist/*
          if-no-files-found: error

  publish:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          merge-multiple: true
      - name: Publish
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum omghc-* >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes omghc-* SHA256SUMS
