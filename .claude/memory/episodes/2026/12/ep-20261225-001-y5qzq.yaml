episode:
  id: ep-20261225-001-y5qzq
  type: decision
  timestamp: "2026-12-25T04:55:25Z"
  event:
    description: Keep index.json out of git
    trigger: Every added record changes the same lines of index.json, so any two branches conflict, and a hosted merge button runs no merge driver
    outcome: The store's .gitignore lists the four indexes. Reads refresh only those that git ignores
  learning:
    confidence: 0.8
  tags: [git, index]
  paths:
    - orgmem/store/json_indexes.py
