episode:
  id: ep-20261225-005-m5arn
  type: decision
  timestamp: "2026-12-25T09:21:44Z"
  event:
    description: Keep private records in a second catalog, not behind a filter
  learning:
    rootCause: With one catalog, every export, push and server route would have to remember the filter
    prevention: Whatever may reach git or other people uses Memory._team, which cannot see a private record
    confidence: 0.8
  tags: [privacy]
  paths:
    - orgmem/catalog/private_cache.py
    - orgmem/memory.py
    - orgmem/services.py
