"""Many repositories' records in one PostgreSQL database. Nothing here loads psycopg until it is used."""

from orgmem.integrations.org.errors import OrgError, OrgUnavailableError
from orgmem.integrations.org.organisation import Organisation
from orgmem.integrations.org.reports import OrgRepository, OrgStatus, OrgSync

__all__ = ["OrgError", "OrgRepository", "OrgStatus", "OrgSync", "OrgUnavailableError", "Organisation"]
