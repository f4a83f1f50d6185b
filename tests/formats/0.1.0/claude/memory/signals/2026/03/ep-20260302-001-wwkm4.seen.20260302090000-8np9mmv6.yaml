signal:
  record: ep-20260302-001-wwkm4
  kind: seen
  timestamp: "2026-03-02T09:00:00Z"
  source:
    by: orgmem
    job: test
    branch: main
    commit: "0bd35ab63d8f2c51c058c1bdf3f49f94fbc6a47a"
    run: run-336cj7cx1w
