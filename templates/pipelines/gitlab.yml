.@NAME@:
  image: @IMAGE@
  variables:
    ORGMEM_SOURCE: @SOURCE@ # a CI/CD variable of this name wins
    ORGMEM_MODEL: none # failures are recognised without one
    ORGMEM_FOLDER: @FOLDER@
    ORGMEM_VENV: /tmp/orgmem-$CI_JOB_ID
    GIT_DEPTH: "0" # the history tells which commit fixed a failure
    ORGMEM_VERDICTS: $CI_PROJECT_DIR/.@NAME@-out/verdicts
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
    - mkdir -m 700 "$ORGMEM_VENV"
    - if [ "${GIT_STRATEGY:-}" = empty ]; then cd "$(mktemp -d "$ORGMEM_VENV/clone.XXXXXX")"; else cd "./$ORGMEM_FOLDER"; fi
    - python3 -Im venv "$ORGMEM_VENV"
    - '"$ORGMEM_VENV/bin/pip" install --quiet -- "$ORGMEM_SOURCE"'
    - export PATH="$PATH:$ORGMEM_VENV/bin" # last, so that `python` stays the project's
  # On a shell runner, /tmp outlives the job.
  after_script:
    - rm -rf "$ORGMEM_VENV"

# Each job, and each leg of a matrix, is known by its CI_JOB_NAME.
@NAME@-test:
  extends: .@NAME@
  rules:
    - if: $CI_COMMIT_BRANCH && $CI_PIPELINE_SOURCE != "schedule"
  script:
    - |
      if [ -n "${ORGMEM_PUSH_TOKEN:-}${ORGMEM_COMMENT_TOKEN:-}" ]; then
        echo "The tests could read orgmem's tokens. Set the environment scope of ORGMEM_PUSH_TOKEN and ORGMEM_COMMENT_TOKEN to orgmem." >&2
        exit 1
      fi
    - export ORGMEM_JOB="${ORGMEM_JOB:-${CI_JOB_NAME#mr-}}"
    - |
      @SETUP@
    - |
      @CAPTURE@
  # This runs whether the tests passed or not, in a new shell, and cannot change the job's result.
  after_script:
    - rm -rf "$ORGMEM_VENV"
    - |
      cd "./$ORGMEM_FOLDER"
      handed="$CI_PROJECT_DIR/.@NAME@-out/memory"
      @COLLECT@
  artifacts:
    when: always
    paths: [.@NAME@-out]
    expire_in: 1 week

# The same for a merge request. GitLab creates no pipeline for `.post` jobs alone, so in that stage this one only
# joins the pipelines that the project's own jobs and workflow rules call for.
mr-@NAME@-test:
  extends: @NAME@-test
  @REQUEST_STAGE@
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"

# Give the tokens this job's environment as their scope. It runs none of the project's code, restores no cache, and
# works in a clone of its own, away from where the artifacts are unpacked.
@NAME@-feedback:
  extends: .@NAME@
  image: python:3.12
  stage: .post
  needs:
    - { job: @NAME@-test, optional: true }
    - { job: mr-@NAME@-test, optional: true }
  inherit:
    default: [tags]
  cache: []
  environment:
    name: orgmem
    action: prepare
  allow_failure: true
  variables:
    GIT_STRATEGY: empty # with `none`, the artifacts of other pipelines would still be there
    PIP_CACHE_DIR: /tmp/orgmem-$CI_JOB_ID/pip
    ORGMEM_CACHE_DIR: /tmp/orgmem-$CI_JOB_ID/cache
    ORGMEM_DATA_DIR: /tmp/orgmem-$CI_JOB_ID/data
  rules:
    # The review branch is tested like any other, so that it can merge, but does not push to itself.
    - if: $CI_PIPELINE_SOURCE == "schedule" || $CI_COMMIT_REF_NAME =~ /^orgmem\//
      when: never
    - if: $CI_COMMIT_BRANCH || $CI_PIPELINE_SOURCE == "merge_request_event"
      when: always
  script:
    - |
      git init --quiet
      git remote add origin "$CI_REPOSITORY_URL"
      if [ -n "${CI_SERVER_TLS_CA_FILE:-}" ]; then git config http.sslCAInfo "$CI_SERVER_TLS_CA_FILE"; fi
      git fetch --quiet origin "+refs/heads/*:refs/remotes/origin/*" "$CI_COMMIT_SHA"
      git checkout --quiet --detach "$CI_COMMIT_SHA"
      cd "./$ORGMEM_FOLDER"
    - |
      if [ "${CI_MERGE_REQUEST_SOURCE_PROJECT_ID:-$CI_PROJECT_ID}" != "${CI_MERGE_REQUEST_PROJECT_ID:-$CI_PROJECT_ID}" ]; then
        fork=true
        unset ORGMEM_COMMENT_TOKEN
      fi
      base="${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-${CI_MERGE_REQUEST_DIFF_BASE_SHA:-origin/$CI_DEFAULT_BRANCH}}"
      request="${CI_MERGE_REQUEST_IID:-${CI_OPEN_MERGE_REQUESTS:-}}"
      report="$CI_PROJECT_DIR/@NAME@-code-quality.json"
      rm -f "$report"
      orgmem advise --base "$base" --code-quality "$report" ${request:+--comment} || true
    - |
      if [ -n "${fork:-}" ]; then
        echo "A fork's merge request only reads the memory."
      elif [ -z "${ORGMEM_PUSH_TOKEN:-}" ]; then
        # The job token never pushes, since the tests hold one with the same rights.
        echo "Nothing was pushed. Set the CI/CD variable ORGMEM_PUSH_TOKEN, with the environment scope orgmem." >&2
        exit 1
      else
        handed="$CI_PROJECT_DIR/.@NAME@-out/memory"
        @RECEIVE@
        # By the environment, so that the token is in no file and no command line.
        export GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=remote.origin.pushurl
        export GIT_CONFIG_VALUE_0="${CI_PROJECT_URL%%://*}://orgmem:$ORGMEM_PUSH_TOKEN@${CI_PROJECT_URL#*://}.git"
        orgmem push
      fi
  artifacts:
    when: always
    reports:
      codequality: @NAME@-code-quality.json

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
