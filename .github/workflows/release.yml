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
        include:
          - { os: ubuntu-22.04, target: x86_64-unknown-linux-gnu }
          - { os: ubuntu-22.04-arm, target: aarch64-unknown-linux-gnu }
          - { os: macos-latest, target: aarch64-apple-darwin }
          - { os: windows-latest, target: x86_64-pc-windows-msvc, suffix: .exe }
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    env:
      TARGET: ${{ matrix.target }}
      BINARY: target/${{ matrix.target }}/release/harsh-critic${{ matrix.suffix }}
    steps:
      - uses: actions/checkout@v4
      - run: cargo build --release --locked --target "$TARGET"
      - name: Check that it runs
        run: '"$BINARY" rules test'
      - name: Pack
        run: |
          name=harsh-critic-$TARGET
          mkdir -p "$name/completions" dist
          cp "$BINARY" README.md LICENSE "$name"
          "$BINARY" man >"$name/harsh-critic.1"
          for shell in bash zsh fish powershell; do
            "$BINARY" completions "$shell" >"$name/completions/harsh-critic.$shell"
          done
          tar -czf "dist/$name.tar.gz" "$name"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist/

  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - name: Publish
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          sha256sum ./*.tar.gz >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --generate-notes ./*.tar.gz SHA256SUMS
