# Team settings for orgmem. Each line shows the default; remove the # to change it.

# `sequential` drops the random end of new ids. Two branches can then choose the same id.
# ids: random

# The embedding model: a Hugging Face name, a folder, or `none` to search by keywords alone.
# Each user approves any other model once, with `orgmem reindex --approve-model`.
# model: ibm-granite/granite-embedding-97m-multilingual-r2

# Knowledge and procedures that nobody has validated, run or supported for this long are marked stale.
# staleAfterDays: 180
staleAfterDays: 90

# The branch where `orgmem push` leaves new records for review. Its name must start with `orgmem/`.
# reviewBranch: orgmem/review

# The most characters that `orgmem hook` gives a coding agent at one time, from 500 to 10000.
# hookBudget: 2000

# `inbox` holds what agents write through MCP in the user's inbox, until that person promotes it.
# agentWrites: store
agentWrites: inbox

# Outside CI, `auto` keeps what `orgmem capture` records out of git, until `orgmem learn` writes its cause.
# `private` does the same for `orgmem event`, and `shared` puts every failure into the store at once.
# localFailures: auto

# `orgmem forget` archives active records beyond this many; 0 is no limit. Nothing is archived without it.
# maxRecords: 0

# Which go first: oldest, least-used or lowest-confidence.
# forgetPolicy: least-used
