signal:
  record: ep-20260302-001-xt9y2
  kind: seen
  timestamp: "2026-03-02T09:00:00Z"
  source:
    by: orgmem
    job: test
    branch: main
    commit: "95765a902b15ffe58f893de1fbfd1d1ad61732bc"
    run: run-ddvpksnz37
