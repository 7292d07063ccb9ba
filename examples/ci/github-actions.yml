# Save as .github/workflows/gate.yml. On a runner with a GPU, leave PRESET out.
name: Performance gate
on: pull_request

permissions:
  contents: read

jobs:
  gate:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    env:
      PRESET: cpu
    steps:
      # This is the pull request merged into its target, so the first parent is the base.
      - uses: actions/checkout@v4
        with:
          fetch-depth: 2
      - name: Build both, and gate
        run: scripts/gate.sh HEAD^1 HEAD -- --out gate.md --out gate.xml --out gate.json
      - name: Show the verdicts
        if: ${{ !cancelled() && hashFiles('gate.md') != '' }}
        run: cat gate.md >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: gate
          path: gate.*
