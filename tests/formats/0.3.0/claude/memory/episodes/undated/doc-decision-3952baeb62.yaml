episode:
  id: doc-decision-3952baeb62
  type: decision
  event:
    description: Use Redis
    outcome: Cache in Redis.
  learning:
    confidence: 0.8
  tags: [adr]
  source:
    by: import
    path: decision.md
    digest: e23f64030c
    reader: 2
    fields: "0772a67c 238f32d0 3d73466b 6e00b425 97494927 ff3ac297"
  body: |-
    # Use Redis

    ## Status

    Accepted

    ## Decision

    Cache in Redis.
