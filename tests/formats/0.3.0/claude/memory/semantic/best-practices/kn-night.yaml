knowledge:
  id: kn-night
  category: best-practice
  concept: Build indexes at night
  confidence: 0.8
  lastValidated: "2026-03-02T09:00:00Z"
  status: superseded
  supersededBy: kn-indexes
