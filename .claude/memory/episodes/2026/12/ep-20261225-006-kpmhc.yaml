episode:
  id: ep-20261225-006-kpmhc
  type: failure
  timestamp: "2026-12-25T09:21:45Z"
  event:
    description: A shared server could read private records through their undo copies
  learning:
    rootCause: history read one folder of undo copies for team and private records alike
    prevention: Keep everything derived from a private record in a place of its own, and test it with Memory.open(private=False)
    confidence: 0.8
  tags: [privacy]
  paths:
    - orgmem/editing/copies.py
    - orgmem/record_history/**
