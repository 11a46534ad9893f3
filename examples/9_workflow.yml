# Lesson 9, for GitHub Actions. Copy this to .github/workflows/ in a project that has its job files
# in tests/kernels, and gpurun as a submodule in third_party/gpurun.
name: kernels
on: [push, pull_request]

permissions:
  contents: read

jobs:
  pocl:
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
        with:
          submodules: true

      - name: Install PoCL and Oclgrind, and build gpurun
        run: |
          sudo apt-get update
          sudo apt-get install --yes --no-install-recommends oclgrind
          third_party/gpurun/tools/run doctor --format=table

      - name: Test the kernels
        env:
          GPURUN: third_party/gpurun/tools/run
        run: third_party/gpurun/examples/9_ci.sh tests/kernels reports

      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: kernel-reports
          path: reports
