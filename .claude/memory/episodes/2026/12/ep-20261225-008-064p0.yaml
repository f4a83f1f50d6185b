episode:
  id: ep-20261225-008-064p0
  type: failure
  timestamp: "2026-12-25T10:13:37Z"
  event:
    description: A deeper call stack made every query a tenth slower
  learning:
    rootCause: Python maps and unmaps a 16 kB chunk for each call that crosses a chunk's end, and imports crossed one 800 times
    prevention: Keep the outsized frame in cli/entry.py. If a query slows for no visible reason, count munmap calls with strace -c
    confidence: 0.8
  tags: [speed]
  paths:
    - orgmem/cli/entry.py
