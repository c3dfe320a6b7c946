name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  cli:
    strategy:
      matrix:
        include:
          - {runner: ubuntu-latest, targets: x86_64-unknown-linux-musl aarch64-unknown-linux-musl}
          - {runner: macos-latest, targets: aarch64-apple-darwin x86_64-apple-darwin}
          - {runner: windows-latest, targets: x86_64-pc-windows-msvc}
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v4
      - name: Build
        shell: bash
        run: tools/scripts/package-cli.sh ${{ matrix.targets }}
      - uses: actions/upload-artifact@v4
        with:
          name: cli-${{ matrix.runner }}
          path: dist/cli/*.tar.gz

  release:
    needs: cli
    runs-on: ubuntu-latest
    permissions:
      contents: write # the GitHub release
      packages: write # GitHub's registry, if REGISTRY is there
      id-token: write # keyless signing
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none

      - name: Check that the tag is the version
        run: grep -Fx "version = \"${GITHUB_REF_NAME#v}\"" Cargo.toml

      - name: Test
        run: |
          .ci/run
          PATH="$PATH:$PWD/.tools/bin" cargo-deny --locked check advisories

      - name: Publish and sign
        env:
          REGISTRY: ${{ vars.REGISTRY }}
          REGISTRY_USER: ${{ vars.REGISTRY_USER || github.actor }}
          REGISTRY_PASSWORD: ${{ secrets.REGISTRY_PASSWORD || github.token }}
          SOURCE_URL: ${{ github.server_url }}/${{ github.repository }}
        run: |
          export PATH="$PATH:$PWD/.tools/bin"
          tools/scripts/push.sh --check
          # oras, crane, helm and cosign all read the file that this writes.
          printf '%s' "$REGISTRY_PASSWORD" | crane auth login "${REGISTRY%%/*}" --username "$REGISTRY_USER" --password-stdin
          make push sign

      - uses: actions/download-artifact@v4
        with:
          pattern: cli-*
          path: dist/cli
          merge-multiple: true

      - name: Attach the files
        env:
          GH_TOKEN: ${{ github.token }}
          SOURCE_URL: ${{ github.server_url }}/${{ github.repository }}
        run: |
          make krew
          gh release create "$GITHUB_REF_NAME" --generate-notes dist/*.wasm dist/*.tgz dist/SHA256SUMS dist/sbom.cdx.json dist/cli/*
