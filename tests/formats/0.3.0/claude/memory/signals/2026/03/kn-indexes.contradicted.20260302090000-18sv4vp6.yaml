signal:
  record: kn-indexes
  kind: contradicted
  timestamp: "2026-03-02T09:00:00Z"
  run: nightly
