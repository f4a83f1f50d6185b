signal:
  record: ep-20260302-001-wwkm4
  kind: fixed
  timestamp: "2026-03-02T09:00:00.001000Z"
  commits: ["303ac1e56cff6550709d507aae13bd812ca18c8a"]
  subjects:
    - Declare PyYAML
  closes:
    - run-8b48y8kjn4
    - run-336cj7cx1w
  source:
    by: orgmem
    job: test
    branch: main
    commit: "303ac1e56cff6550709d507aae13bd812ca18c8a"
    run: run-gdcby69fv7
