"""Record models, ids, signals and the formulas. No I/O."""
