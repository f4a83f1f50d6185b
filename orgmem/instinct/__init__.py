"""Acting on what happens in a project: failures, advice, procedures, and getting records out of CI."""
