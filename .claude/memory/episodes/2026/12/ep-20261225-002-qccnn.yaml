episode:
  id: ep-20261225-002-qccnn
  type: failure
  timestamp: "2026-12-25T04:55:26Z"
  event:
    description: typer 0.29 made every command 130 ms slower
    trigger: A fresh install picked the newest typer
  learning:
    rootCause: From 0.29 typer builds a pydantic adapter for each option, so even a trivial command imports pydantic
    prevention: typer is bounded below 0.29, and the cold start test fails if a query imports pydantic
    confidence: 0.8
  tags: [cold-start, dependencies]
  paths:
    - pyproject.toml
