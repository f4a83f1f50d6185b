.@NAME@:
  image: @IMAGE@
  variables:
    ORGMEM_SOURCE: @SOURCE@ # a CI/CD variable of this name wins
    ORGMEM_MODEL: none # failures are recognised without one
    ORGMEM_FOLDER: @FOLDER@
    ORGMEM_VENV: /tmp/orgmem-$CI_JOB_ID
    PIP_CACHE_DIR: $CI_PROJECT_DIR/.cache/pip
  cache:
    key: @NAME@
    paths: [.cache/pip]
    when: always
  before_script:
    - |
      if [ -z "$ORGMEM_SOURCE" ]; then
        echo "Set the CI/CD variable ORGMEM_SOURCE to where pip gets orgmem, such as git+https://HOST/TEAM/orgmem@COMMIT" >&2
        exit 1
      fi
    - |
      if ! python3 -c "import ensurepip" 2> /dev/null; then
        apt-get update -qq
        apt-get install -qq -y git python3-venv
      fi
    - cd "./$ORGMEM_FOLDER"
    - python3 -Im venv "$ORGMEM_VENV"
    - '"$ORGMEM_VENV/bin/pip" install --quiet -- "$ORGMEM_SOURCE"'
    - export PATH="$PATH:$ORGMEM_VENV/bin" # last, so that `python` stays the project's

# Each job, and each leg of a matrix, is known by its CI_JOB_NAME.
@NAME@-test:
  extends: .@NAME@
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule" || $CI_COMMIT_REF_NAME =~ /^orgmem\//
      when: never
    @MERGE_REQUEST_RULES@
    - if: $CI_COMMIT_BRANCH
  script:
    - |
      @SETUP@
    - |
      @CAPTURE@
  # This runs whether the tests passed or not, in a new shell, and cannot change the job's result.
  after_script:
    - |
      if [ "${CI_MERGE_REQUEST_SOURCE_PROJECT_ID:-$CI_PROJECT_ID}" != "${CI_MERGE_REQUEST_PROJECT_ID:-$CI_PROJECT_ID}" ]; then
        echo "A fork's merge request only reads the memory."
      else
        if [ -n "${ORGMEM_PUSH_TOKEN:-}" ]; then
          # By the environment, so that the token is in no file and no command line.
          export GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=remote.origin.pushurl
          export GIT_CONFIG_VALUE_0="${CI_PROJECT_URL%%://*}://orgmem:$ORGMEM_PUSH_TOKEN@${CI_PROJECT_URL#*://}.git"
        fi
        "$ORGMEM_VENV/bin/orgmem" push --root "./$ORGMEM_FOLDER"
      fi

@NAME@-report:
  extends: .@NAME@
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule"
  script:
    - |
      set -o pipefail
      section() { printf '\n## %s\n\n' "$1"; shift; "$@" 2>&1 | sed 's/^/    /'; }
      {
        section "Losing confidence" orgmem decay
        section "Worth consolidating" orgmem consolidate
        section "Waiting for review" orgmem pull --dry-run
      } | tee "$CI_PROJECT_DIR/orgmem-report.md"
  artifacts:
    paths: [orgmem-report.md]
    expire_in: 4 weeks
