knowledge:
  category: best-practice  # pattern, anti-pattern, best-practice or constraint
  concept:  # the lesson, in one line (required)
  definition:  # what it means and why it holds
  applications: []
  evidence: []  # ids of the episodes it rests on
  confidence: 0.8
  tags: []
  related: []
  paths: []  # globs of the code it concerns
