episode:
  id: ep-20261225-009-eb31k
  type: failure
  timestamp: "2026-12-25T10:50:28Z"
  event:
    description: Processes that first used a clone at once got different data folders
  learning:
    rootCause: git config does not wait for its lock, so a process could go on without the clone's id
    prevention: Wait until the id is there. Treat a flaky concurrency test as a real race
    confidence: 0.8
  tags: [concurrency]
  paths:
    - orgmem/store/layout.py
