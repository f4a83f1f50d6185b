knowledge:
  id: kn-20261225-004-c7gsh
  category: constraint
  concept: The user's state database is never replaced or rebuilt
  definition: Unlike the cache, state.db holds the only copy of the inbox, sessions and key-values. Report damage, and go on answering from the team's records.
  confidence: 0.8
  lastValidated: "2026-12-25T09:21:46Z"
  tags: [sqlite]
  paths:
    - orgmem/store/state.py
    - orgmem/store/migrations/**
