name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  release:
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

      - name: Attach the files
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" --generate-notes dist/*.wasm dist/*.tgz dist/SHA256SUMS dist/sbom.cdx.json
