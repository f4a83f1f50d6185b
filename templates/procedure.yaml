procedure:
  name:  # what it achieves, in one line (required)
  version: "1.0"
  trigger:
    condition:  # when to use it
    type: manual  # manual, automatic or hybrid
    priority: medium  # high, medium or low
  steps:
    # - action: What to do
    #   validation: How to tell that it worked
  rollback:
    condition:
    action:
  prerequisites: []
  confidence: 0.8
  tags: []
  related: []
  paths: []  # globs of the code it concerns
