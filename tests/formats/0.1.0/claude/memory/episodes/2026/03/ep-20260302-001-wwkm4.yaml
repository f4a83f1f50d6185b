episode:
  id: ep-20260302-001-wwkm4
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
    commit: "0bd35ab63d8f2c51c058c1bdf3f49f94fbc6a47a"
    run: run-8b48y8kjn4
  fingerprint: f0643aae1bc3c29b
  body: "ModuleNotFoundError: No module named 'yaml'"
