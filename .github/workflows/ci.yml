name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        python: ["3.11", "3.14"]
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - uses: mamba-org/setup-micromamba@v2
      - uses: actions/cache@v5
        with:
          path: ~/.cache/huggingface
          key: models-${{ hashFiles('orgmem/embedding/source.py', 'tests/embedding/test_encoders.py') }}
      # Ubuntu's own chromium is a snap, which Playwright cannot start.
      - name: Use the runner's Chrome as chromium
        run: sudo ln -sf "$(command -v google-chrome)" /usr/local/bin/chromium
      - name: Allow the network namespaces in which the agents are tested
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: .ci/run
        env:
          PIP_EXTRA_INDEX_URL: ${{ vars.TORCH_CPU_INDEX_URL }}
