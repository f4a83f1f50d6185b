"""Conversations: turns, a summary of the older ones, and checkpoints."""

from orgmem.tiers.sessions.results import Checkpoint, Conversation, RolledBack, Session, Turn
from orgmem.tiers.sessions.sessions import Sessions

__all__ = ["Checkpoint", "Conversation", "RolledBack", "Session", "Sessions", "Turn"]
