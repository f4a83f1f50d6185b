name: @NAME@

on:
  push:
    branches: @BRANCHES@
  pull_request:
  merge_group:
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
      ORGMEM_JOB: @JOB@
      ORGMEM_MATRIX: ${{ toJSON(matrix) }} # names each leg, if you add a matrix
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0 # the history tells which commit fixed a failure
      - uses: actions/cache@v5
        with:
          path: |
            ~/.cache/pip
            ~/Library/Caches/pip
            ~/AppData/Local/pip/Cache
          key: orgmem-${{ runner.os }}-${{ hashFiles('.github/workflows/orgmem*.yml', '**/pyproject.toml', '**/requirements*.txt') }}
          restore-keys: orgmem-${{ runner.os }}-
      @GITHUB_SETUP@
      - name: Install the project
        run: |
          @SETUP@
      - name: Test
        env:
          ORGMEM_VERDICTS: ${{ runner.temp }}/verdicts
        run: |
          if command -v orgmem > /dev/null; then
            @CAPTURE@
          else
            @COMMAND@
          fi
      - name: Collect new memory files
        id: collect
        if: always()
        run: |
          handed="$RUNNER_TEMP/new-memory"
          @COLLECT@
          if [ -d "$handed" ]; then echo "recorded=true" >> "$GITHUB_OUTPUT"; fi
      - if: always() && steps.collect.outputs.recorded
        uses: actions/upload-artifact@v6
        continue-on-error: true
        with:
          name: new-memory-${{ github.run_attempt }}-${{ strategy.job-index }}
          path: ${{ runner.temp }}/new-memory
          retention-days: 7
      - if: always() && github.event_name == 'pull_request'
        uses: actions/upload-artifact@v6
        continue-on-error: true
        with:
          name: verdicts-${{ strategy.job-index }}
          path: ${{ runner.temp }}/verdicts
          overwrite: true
          if-no-files-found: ignore
          retention-days: 7

  # The two jobs that may write run none of the project's code, and restore no cache that it could have filled.
  push:
    needs: test
    if: >-
      always() && needs.test.outputs.recorded && github.actor != 'dependabot[bot]' &&
      !startsWith(github.head_ref, 'orgmem/') &&
      (github.event_name != 'pull_request' || github.event.pull_request.head.repo.full_name == github.repository)
    runs-on: ubuntu-latest
    timeout-minutes: 15
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v6
        with:
          # After a push with the job's own token, GitHub holds the review request's checks until someone approves them.
          token: ${{ secrets.ORGMEM_PUSH_TOKEN || github.token }}
      @GITHUB_SETUP@
      - uses: actions/download-artifact@v7
        with:
          pattern: new-memory-*
          merge-multiple: true
          path: ${{ runner.temp }}/new-memory
      - name: Push new memory files for review
        run: |
          handed="$RUNNER_TEMP/new-memory"
          @RECEIVE@
          orgmem push

  feedback:
    needs: test
    if: ${{ !cancelled() && github.event_name == 'pull_request' }}
    runs-on: ubuntu-latest
    timeout-minutes: 15
    continue-on-error: true
    concurrency: @NAME@-feedback-${{ github.event.pull_request.number }}
    permissions:
      contents: read
      pull-requests: write
    steps:
      - uses: actions/checkout@v6
        with:
          ref: ${{ github.event.pull_request.head.sha }} # annotations count lines in this commit
          fetch-depth: 0
          persist-credentials: false
      @GITHUB_SETUP@
      - uses: actions/download-artifact@v7
        continue-on-error: true
        with:
          pattern: verdicts-*
          merge-multiple: true
          path: ${{ runner.temp }}/verdicts
      - name: Annotate and comment
        if: steps.orgmem.outcome == 'success'
        continue-on-error: true
        env:
          BASE: ${{ github.event.pull_request.base.sha }}
          ORGMEM_VERDICTS: ${{ runner.temp }}/verdicts
          # A fork's token cannot comment, so its answer is the job's summary.
          ORGMEM_COMMENT_TOKEN: ${{ github.event.pull_request.head.repo.full_name == github.repository && github.token || '' }}
        run: orgmem advise --base "$BASE" --annotate --comment

  report:
    if: github.event_name == 'schedule' || github.event_name == 'workflow_dispatch'
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0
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
