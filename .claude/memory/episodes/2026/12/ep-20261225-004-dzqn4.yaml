episode:
  id: ep-20261225-004-dzqn4
  type: failure
  timestamp: "2026-12-25T04:55:27Z"
  event:
    description: One shared Chinese character beat the right English record
  learning:
    rootCause: Scaling BM25 by the best match gave full marks to a record that held almost none of the query
    prevention: Weigh the keyword score by how much of the query the best match holds
    confidence: 0.8
  tags: [search, ranking]
  paths:
    - orgmem/search/ranking.py
