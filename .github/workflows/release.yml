# A tag such as v0.2.0 is tested, attached to a release, and published on Pages as an extension repository.
name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - name: Check that the tag is the version
        run: test "$(./run --version)" = "hairlight ${GITHUB_REF_NAME#v}"
      - name: Test, as root for the window tests
        run: |
          sudo -E env "PATH=$PATH" .ci/run
          sudo chown -R "$USER" .
      - run: ./run build --release
      - uses: actions/upload-artifact@v4
        with:
          name: release
          path: dist/release
      - uses: actions/upload-pages-artifact@v3
        with:
          path: dist/release

  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.pages.outputs.page_url }}
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: release
      - name: Attach the zips and the wheel
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes ./*.zip ./*.whl
      - id: pages
        uses: actions/deploy-pages@v4
