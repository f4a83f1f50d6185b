episode:
  id: ep-20250814-001-ae333
  type: failure
  timestamp: "2025-08-14T09:00:00Z"
  context:
    task: cart
  event:
    description: "tests.test_cart.test_total failed: KeyError: 'sku'..."
  learning:
    confidence: 0.8
  paths:
    - report.py
  source:
    by: orgmem
    job: cart
    branch: main
    commit: "2aa69b935c79d5481fded586c8c69ce875ba0ae9"
    untracked: c986e4900fa0
    runner: pytest
    ran: 4
    run: run-5zje1ky84d
  fingerprint: "53875e1a464f41a6"
  failedTests:
    - tests.test_cart.test_total
  body: |-
    FAILED tests/test_cart.py::test_total - KeyError: 'sku'
    === 1 failed, 3 passed in 0.1s ===
  recognisedBy:
    version: 1
    key: cda8b4c412ddd7db
    ran: 4
    errors:
      - type: KeyError
        message: …
        tests:
          - tests.test_cart.test_total
