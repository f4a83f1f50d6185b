# Both run on every commit: renaming code or deleting a record can break files that did not change.
- id: orgmem-check
  name: orgmem check
  description: Find broken records, duplicate ids, dangling links, secrets and paths that are gone.
  entry: orgmem check
  language: python
  pass_filenames: false
  always_run: true
  require_serial: true
- id: orgmem-fix
  name: orgmem check --fix
  description: The same, after making the repairs that lose nothing.
  entry: orgmem check --fix
  language: python
  pass_filenames: false
  always_run: true
  require_serial: true
