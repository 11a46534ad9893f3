name: test
on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  pocl:
    runs-on: ubuntu-24.04
    # The formatter, the linters and the tests' tools are those of this release.
    container:
      image: debian:12
      options: --init --shm-size=1g
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v4

      - run: tools/test

      - uses: actions/upload-artifact@v4
        if: failure()
        with:
          name: meson-logs
          path: build-test/meson-logs
