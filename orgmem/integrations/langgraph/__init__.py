"""A checkpointer and a store for LangGraph, both kept in the user's state database."""

try:
    from orgmem.integrations.langgraph.saver import OrgmemSaver
    from orgmem.integrations.langgraph.store import OrgmemStore
except ModuleNotFoundError as error:
    if not (error.name or "").startswith(("langgraph", "langchain")):
        raise
    from orgmem.extras import how_to_install

    raise ModuleNotFoundError(
        f"orgmem's LangGraph integration needs {error.name}. {how_to_install('langgraph')}",
        name=error.name,
    ) from error

__all__ = ["OrgmemSaver", "OrgmemStore"]
