memory:
  updateConfidence: true
