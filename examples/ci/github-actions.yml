# Gates each pull request as the repository's portbench.json says. Save it as .github/workflows/gate.yml.
# It expects portbench's source in third_party/portbench, as a submodule for example.
name: Performance gate
on: pull_request

permissions:
  contents: read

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
      - name: Build both revisions, and gate
        run: >
          third_party/portbench/build/portbench gate --base HEAD^1
          --out gate.md --out gate.xml --out gate.json
      - name: Show the verdicts
        if: ${{ !cancelled() && hashFiles('gate.md') != '' }}
        run: cat gate.md >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: gate
          path: gate.*
