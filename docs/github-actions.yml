# GUI tests with Aquarium. Save this under .github/workflows/, and set the repository
# variable AQUARIUM_WHEEL to the address of a release's wheel, or to its path in your repository.
name: GUI tests
on: [push, pull_request]
permissions:
  contents: read

jobs:
  gui:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - name: Install Aquarium, what it needs, and the app to test
        env:
          WHEEL: ${{ vars.AQUARIUM_WHEEL }}
        run: |
          pipx install "$WHEEL"
          aquarium install-deps
          sudo apt-get install -y --no-install-recommends mousepad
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
