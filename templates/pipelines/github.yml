name: @NAME@

on:
  push:
    branches: @BRANCHES@
  pull_request:
  schedule:
    - cron: "17 6 * * 1"
  workflow_dispatch:

permissions:
  contents: read

env:
  ORGMEM_MODEL: none # failures are recognised without one

defaults:
  run:
    shell: bash
    working-directory: @FOLDER@

jobs:
  test:
    if: github.event_name != 'schedule'
    runs-on: ubuntu-latest
    outputs:
      recorded: ${{ steps.collect.outputs.recorded }}
    env:
      # A matrix needs a name for each leg, such as test-${{ matrix.python }}.
      ORGMEM_JOB: @JOB@
    steps:
      @GITHUB_SETUP@
      - name: Install the project
        run: |
          @SETUP@
      - name: Test
        run: |
          @CAPTURE@
      - name: Collect new memory files
        id: collect
        if: always()
        run: |
          cd .claude/memory
          mkdir -p "$RUNNER_TEMP/new-memory"
          git ls-files -z --others --exclude-standard | xargs -0 -r cp -P --parents -t "$RUNNER_TEMP/new-memory" --
          if [ -n "$(ls "$RUNNER_TEMP/new-memory")" ]; then echo "recorded=true" >> "$GITHUB_OUTPUT"; fi
      - if: always() && steps.collect.outputs.recorded
        uses: actions/upload-artifact@v6
        with:
          name: new-memory-${{ github.run_attempt }}-${{ strategy.job-index }}
          path: ${{ runner.temp }}/new-memory
          retention-days: 7

  # The only job that may write. It runs none of the project's code, and never runs for a fork.
  push:
    needs: test
    if: >-
      always() && needs.test.outputs.recorded &&
      (github.event_name != 'pull_request' || github.event.pull_request.head.repo.full_name == github.repository)
    runs-on: ubuntu-latest
    timeout-minutes: 15
    permissions:
      contents: write
    steps:
      @GITHUB_SETUP@
      - uses: actions/download-artifact@v7
        with:
          pattern: new-memory-*
          merge-multiple: true
          path: @STORE@
      - name: Push new memory files for review
        run: orgmem push

  report:
    if: github.event_name == 'schedule' || github.event_name == 'workflow_dispatch'
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      @GITHUB_SETUP@
      - name: Write the weekly report
        run: |
          # Indented, stored text is a code block and cannot act as Markdown.
          section() { printf '\n## %s\n\n' "$1"; shift; "$@" 2>&1 | sed 's/^/    /'; }
          {
            section "Losing confidence" orgmem decay
            section "Worth consolidating" orgmem consolidate
            section "Waiting for review" orgmem pull --dry-run
          } >> "$GITHUB_STEP_SUMMARY"
