episode:
  type: failure  # failure, success, learning or decision
  context:
    task:  # what you were doing
    agents: []
    requirements: []  # ticket numbers
    environment:
  event:
    description:  # what happened, in one line (required)
    trigger:
    outcome:
    duration:
  learning:
    rootCause:
    prevention:
    applicable:  # where else this applies
    confidence: 0.8
  tags: []
  related: []
  paths: []  # globs of the code it concerns
