- uses: actions/checkout@v6
- uses: actions/setup-python@v6
  with:
    python-version: "3.12"
- uses: actions/cache@v5
  with:
    path: ~/.cache/pip
    key: orgmem-${{ runner.os }}-${{ github.job }}-${{ hashFiles('.github/workflows/orgmem*.yml', '**/pyproject.toml', '**/requirements*.txt') }}
    restore-keys: orgmem-${{ runner.os }}-${{ github.job }}-
- name: Install orgmem
  env:
    ORGMEM_SOURCE: @SOURCE@
  run: |
    if [ -z "$ORGMEM_SOURCE" ]; then
      echo "::error::Set the Actions variable or secret ORGMEM_SOURCE to where pip gets orgmem, such as git+https://HOST/TEAM/orgmem@COMMIT"
      exit 1
    fi
    venv="$RUNNER_TEMP/orgmem"
    python -Im venv "$venv"
    "$venv/bin/pip" install --quiet -- "$ORGMEM_SOURCE"
    # Only the command goes on the path, so that `python` stays the project's.
    mkdir "$venv/command"
    ln -s ../bin/orgmem "$venv/command/orgmem"
    echo "$venv/command" >> "$GITHUB_PATH"
