procedure:
  id: pr-release
  name: Release
  version: "1.0"
  trigger:
    type: manual
    priority: medium
  steps:
    - step: 1
      action: Build
      run: echo built
    - step: 2
      action: Read the notes
  rollback:
    action: Remove the build
  confidence: 0.8
  lastValidated: "2026-03-02T09:00:00Z"
