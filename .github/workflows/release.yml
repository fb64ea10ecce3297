# Builds the wheel, the npm package, the .deb and the tarball for each processor, and attaches them to a draft release.
name: Release
on:
  push:
    tags: ["v*"]
  workflow_dispatch:

jobs:
  package:
    strategy:
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.runner }}
    container: rust:1-bookworm
    steps:
      - uses: actions/checkout@v4
      # With it, the packages are linked for glibc 2.28.
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - run: ./dev package
      - run: tests/install/oldest.sh
      - uses: actions/upload-artifact@v4
        with:
          name: packages-${{ matrix.runner }}
          path: target/package/*
          if-no-files-found: error

  # The tests of today's toolkits, in the Debian 13 root that ./dev makes.
  debian-13:
    if: vars.TEST_AQUARIUM_ITSELF == 'true'
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - name: Let the sandboxes of WebKit and Flatpak start
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: ./dev test today

  release:
    if: github.ref_type == 'tag'
    needs: package
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          path: packages
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --draft --generate-notes packages/*
        env:
          GH_TOKEN: ${{ github.token }}
