knowledge:
  id: kn-20261225-006-5pgzj
  category: anti-pattern
  concept: Never put record text into the page as HTML
  definition: Records come from anyone who can commit. Build elements and text nodes; Markdown arrives from the server as a tree.
  confidence: 0.8
  lastValidated: "2026-12-25T09:21:47Z"
  tags: [web]
  paths:
    - orgmem/web/static/**
  guard:
    pattern: innerHTML|insertAdjacentHTML
