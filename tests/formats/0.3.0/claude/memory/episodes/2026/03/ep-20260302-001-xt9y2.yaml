episode:
  id: ep-20260302-001-xt9y2
  type: failure
  timestamp: "2026-03-02T09:00:00Z"
  context:
    task: test
  event:
    description: "ModuleNotFoundError: No module named 'yaml'"
  learning:
    confidence: 0.8
  source:
    by: orgmem
    job: test
    branch: main
    commit: "95765a902b15ffe58f893de1fbfd1d1ad61732bc"
    run: run-1c5bxxznv2
  fingerprint: f0643aae1bc3c29b
  body: "ModuleNotFoundError: No module named 'yaml'"
  recognisedBy:
    version: 1
    key: "66364c78f3d19f6b"
    errors:
      - message: "ModuleNotFoundError: No module named 'yaml'"
