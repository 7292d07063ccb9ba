# Gates a CMake project's Google Benchmark suite on each pull request. Save it as
# .github/workflows/gate.yml, and change the two commands at the top. It expects portbench's source in
# third_party/portbench, as a submodule for example.
name: Performance gate
on: pull_request

permissions:
  contents: read

env:
  BUILD: cmake -S . -B build -DCMAKE_BUILD_TYPE=Release && cmake --build build --target benchmarks -j 4
  PROGRAM: build/benchmarks

jobs:
  gate:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      # This is the pull request merged into its target, so the first parent is the base.
      - uses: actions/checkout@v4
        with:
          fetch-depth: 2
          submodules: true
      # Install your project's own dependencies here.
      # run.sh installs portbench's packages and builds it. With --help, it then runs no benchmark.
      - name: Build portbench
        run: third_party/portbench/scripts/run.sh --help
      # A verdict of "Cannot tell" passes this job. Add --strict to make it fail.
      - name: Build both revisions, and gate
        run: >
          third_party/portbench/build/portbench gate --harness gbench --revisions HEAD^1 HEAD
          --build "$BUILD" --program "$PROGRAM" --out gate.md --out gate.xml --out gate.json
      - name: Show the verdicts
        if: ${{ !cancelled() && hashFiles('gate.md') != '' }}
        run: cat gate.md >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: gate
          path: gate.*
