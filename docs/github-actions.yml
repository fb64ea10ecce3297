# GUI tests with Aquarium. Save this under .github/workflows/, and set the repository
# variable AQUARIUM_GIT_URL to the address that you get Aquarium from.
name: GUI tests
on: [push, pull_request]
permissions:
  contents: read

jobs:
  gui:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - name: Install what Aquarium needs, and the app to test
        run: |
          sudo apt-get update
          sudo apt-get install -y --no-install-recommends libxkbcommon-dev libpixman-1-dev xkb-data \
            dbus-daemon at-spi2-core xwayland fonts-dejavu-core mousepad
      - id: cache
        uses: actions/cache@v4
        with:
          path: ~/.cargo/bin/aquarium
          # Change the key to upgrade.
          key: aquarium-1-${{ runner.arch }}
      - name: Install Aquarium
        if: steps.cache.outputs.cache-hit != 'true'
        env:
          URL: ${{ vars.AQUARIUM_GIT_URL }}
        run: cargo install --locked --git "$URL"
      - name: Replay the scripts
        env:
          AQUARIUM_SECRET_1: ${{ secrets.TEST_PASSWORD }}
        run: aquarium replay tests/gui/*.aq --junit results.xml
      - name: Run other tests that need a desktop
        run: aquarium run --trace aquarium-traces -- make check
      - uses: actions/upload-artifact@v4
        if: failure()
        with:
          name: traces
          path: |
            aquarium-traces
            results.xml

  # For those who work on Aquarium: its tests of today's toolkits, in the Debian 13 root that ./dev makes.
  debian-13:
    if: vars.TEST_AQUARIUM_ITSELF == 'true'
    runs-on: ubuntu-24.04
    steps:
      - name: Get Aquarium
        env:
          URL: ${{ vars.AQUARIUM_GIT_URL }}
        run: git clone --depth 1 "$URL" .
      - name: Let the sandboxes of WebKit and Flatpak start
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - name: Make the root, and run the tests in it
        run: ./dev test today
