"""How sessions look."""

import json
from collections.abc import Sequence

from orgmem.cli.output.canvas import Canvas, print_table, text
from orgmem.cli.output.times import local_time
from orgmem.personal.sessions.results import Conversation, Session, Turn
from orgmem.reporting import count
from orgmem.text.lines import visible
from orgmem.text.terms import matching_spans, query_terms

_LEAD_IN, _EXCERPT = 40, 400


def print_conversation(conversation: Conversation, *, all_turns: bool) -> None:
    canvas, session = Canvas(), conversation.session
    facts = (count(session.turn_count, "turn"), f"last used {local_time(session.used_at)}")
    canvas.row([text(visible(session.name), "bold"), *(text(fact, "dim") for fact in facts)])
    if session.summarised and not all_turns:
        _heading(canvas, f"Summary of the first {count(session.summarised, 'turn')} (--all shows them)")
        for line in conversation.summary.splitlines():
            canvas.paragraph(text(line), "  - ")
    if conversation.turns:
        _heading(canvas, "Turns")
    for turn in conversation.turns:
        number = text(f"  {turn.number:>{len(str(session.turn_count))}}. ", "dim")
        canvas.paragraph(text(f"{turn.role}: ", "cyan") + text(turn.text), number)
    if conversation.state is not None:
        _heading(canvas, "State")
        canvas.paragraph(text(json.dumps(conversation.state, ensure_ascii=False)), "  ")
    if conversation.checkpoints:
        _heading(canvas, "Checkpoints")
        rows = [
            [
                text(str(saved.id), "cyan"),
                text(f"{saved.turn_count:,}"),
                text(local_time(saved.created_at)),
                text("(before a rollback)", "dim") if saved.automatic else text(visible(saved.label or "")),
            ]
            for saved in conversation.checkpoints
        ]
        canvas.table(("ID", "TURNS", "SAVED", "LABEL"), rows, right=(0, 1))
    canvas.print()


def print_sessions(sessions: Sequence[Session]) -> None:
    rows = [
        (text(visible(session.name), "cyan"), f"{session.turn_count:,}", local_time(session.used_at))
        for session in sessions
    ]
    print_table(("NAME", "TURNS", "LAST USED"), rows, right=(1,))


def print_matches(turns: Sequence[Turn], query: str) -> None:
    canvas, terms = Canvas(), query_terms(query)
    for place, turn in enumerate(turns):
        if place:
            canvas.line()
        facts = (f"turn {turn.number:,}", turn.role, local_time(turn.created_at))
        canvas.row([text(visible(turn.session), "cyan"), *(text(fact, "dim") for fact in facts)])
        line = " ".join(turn.text.split())
        first = next(matching_spans(line, terms), (0,))[0]
        line = "…" + line[first - _LEAD_IN :][:_EXCERPT] if first > 2 * _LEAD_IN else line[:_EXCERPT]
        canvas.paragraph(text(line, "", [span[:2] for span in matching_spans(line, terms)]), "  ", max_lines=3)
    canvas.print()


def resumption(conversation: Conversation) -> str:
    """Return a session as text for an agent to read, so nothing is wrapped or cut."""
    sections = {
        f"Summary of the first {count(conversation.session.summarised, 'turn')}": conversation.summary,
        "State": "" if conversation.state is None else json.dumps(conversation.state, ensure_ascii=False),
        "Recent turns": "\n".join(map(str, conversation.turns)),
    }
    return "\n\n".join(f"{title}:\n{body}" for title, body in sections.items() if body) or "The session has no turns."


def _heading(canvas: Canvas, title: str) -> None:
    canvas.line()
    canvas.paragraph(text(title, "bold"))
