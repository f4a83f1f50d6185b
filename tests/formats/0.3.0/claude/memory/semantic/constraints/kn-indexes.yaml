# A comment that must survive.
knowledge:
  id: kn-indexes
  category: constraint
  concept: Build indexes concurrently
  definition: 普通建索引会阻塞写入。
  evidence:
    - episode: ep-20260302-001-xt9y2
      relevance: 0.9
      support: positive
      date: "2026-03-02T09:00:00Z"
  confidence: 1.0
  statedConfidence: 0.8
  lastValidated: "2026-03-02T09:00:00Z"
  owner: platform
  pinned: true
  tags: [postgres]
  paths: ["migrations/**"]
  guard: {pattern: '(?i)create index (?!concurrently)'}
