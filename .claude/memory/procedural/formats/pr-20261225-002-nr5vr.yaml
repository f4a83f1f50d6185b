procedure:
  id: pr-20261225-002-nr5vr
  name: Change a stored format
  version: "1.0"
  trigger:
    condition: A change touches record files, signals, the data folder or a database schema
    type: manual
    priority: medium
  steps:
    - step: 1
      action: Keep reading the old form; for state.db, add a folder to orgmem/store/migrations and raise VERSION
    - step: 2
      action: Write the new version's fixture with python tests/formats/write.py, and leave the older ones as they are
    - step: 3
      action: Regenerate schemas/ and update docs/records.md
  confidence: 0.8
  lastValidated: "2026-12-25T09:21:47Z"
  tags: [formats]
  paths:
    - orgmem/store/migrations/**
    - orgmem/records/models.py
