# Builds a wheel and an archive for each system, and tries them there. For a tag it also drafts a
# release on GitHub, which a person then publishes. Nothing goes to PyPI or crates.io.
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
          - { runner: ubuntu-24.04, target: x86_64-unknown-linux-gnu }
          - { runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu }
          - { runner: macos-15-intel, target: x86_64-apple-darwin }
          - { runner: macos-15, target: aarch64-apple-darwin }
          - { runner: windows-2025, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.runner }}
    env:
      TARGET: ${{ matrix.target }}
      HDF_COMMIT: ${{ github.sha }}
      # Otherwise hdf.exe needs Visual C++'s runtime to be installed.
      CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS: -C target-feature=+crt-static
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - name: Check that the tag names this version
        if: github.ref_type == 'tag'
        run: grep -Fx "version = \"${GITHUB_REF_NAME#v}\"" Cargo.toml
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - name: Build the wheel
        uses: PyO3/maturin-action@v1
        with:
          target: ${{ matrix.target }}
          rust-toolchain: "1.95"
          manylinux: "2_28"
          docker-options: -e HDF_COMMIT
          args: --release --out dist
      - name: Install the wheel, and run the main job
        run: |
          python -m pip install --no-index --find-links dist hdf-mcp
          conformance/install/main-job hdf
      - name: Run the action
        uses: ./
        with:
          binary: hdf
          paths: fixtures/grype.json
          base: fixtures/grype.json
      - name: Pack the wheel's binary for those without Python
        run: |
          python -m zipfile --extract dist/*.whl wheel
          folder=hdf-$TARGET
          mkdir "$folder"
          cp wheel/*.data/scripts/hdf* LICENSE NOTICE man/hdf.1 "$folder"
          if [[ $TARGET == *windows* ]]; then
            python -m zipfile --create "dist/$folder.zip" "$folder"
          else
            chmod +x "$folder/hdf"
            tar -czf "dist/$folder.tar.gz" "$folder"
          fi
      - uses: actions/upload-artifact@v6
        with:
          name: ${{ matrix.target }}
          path: dist
          if-no-files-found: error

  test:
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, macos-15, windows-2025]
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - run: rustup toolchain install 1.95 --profile minimal
      - run: cargo +1.95 test --locked --no-fail-fast

  draft:
    if: github.ref_type == 'tag'
    needs: [build, test]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          path: dist
          merge-multiple: true
      - name: Draft the release
        working-directory: dist
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum -- hdf* >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes ./*
