workingHours: 48
sessionMaxTokens: 100
sessionKeepTurns: 2
