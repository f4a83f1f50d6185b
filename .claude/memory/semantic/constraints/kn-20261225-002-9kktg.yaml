knowledge:
  id: kn-20261225-002-9kktg
  category: constraint
  concept: A command imports only what it uses
  definition: A cold query is mostly import time. Import pydantic, ruamel.yaml, numpy, Whoosh and rich inside the function or module that needs them.
  evidence:
    - episode: ep-20261225-002-qccnn
      relevance: 0.5
      support: positive
  confidence: 0.95
  lastValidated: "2026-12-25T04:55:26Z"
  tags: [cold-start]
  paths:
    - orgmem/cli/**
    - orgmem/memory.py
