knowledge:
  id: kn-20260302-001-hqx6t
  category: best-practice
  concept: Pin every dependency
  confidence: 0.8
  lastValidated: "2026-03-02T09:00:00Z"
  imported:
    fields: da1abb09
    path: rules.yaml
    key: "378e2dcdc3ac"
