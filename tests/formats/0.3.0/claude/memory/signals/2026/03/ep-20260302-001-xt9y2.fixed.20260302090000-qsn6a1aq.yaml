signal:
  record: ep-20260302-001-xt9y2
  kind: fixed
  timestamp: "2026-03-02T09:00:00.001000Z"
  closes:
    - run-1c5bxxznv2
    - run-ddvpksnz37
  source:
    by: orgmem
    job: test
    branch: main
    commit: "121bb7c64c75973075a1ad18e594f5cd096f11d4"
    run: run-g0a1t88kdm
