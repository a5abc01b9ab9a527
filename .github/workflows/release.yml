name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    strategy:
      matrix:
        os: [ubuntu-22.04, ubuntu-22.04-arm, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: python packaging/build --out dist
      - name: Check that it runs, and that the tag is its version
        run: |
          target/dist/harsh-critic rules test
          [ "$(target/dist/harsh-critic --version)" = "harsh-critic ${GITHUB_REF_NAME#v}" ]
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.os }}
          path: dist/

  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          path: built
      - name: Publish
        env:
          GH_TOKEN: ${{ github.token }}
        # Every platform builds npm's main package. The copy from Linux has the line endings that all can run.
        run: |
          mkdir release
          for folder in built/* built/ubuntu-22.04; do cp "$folder"/harsh* release; done
          cd release
          sha256sum harsh* >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --generate-notes ./*
