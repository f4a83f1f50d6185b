"""The application: the routes and the page, behind the gate."""

import mimetypes
from collections.abc import Mapping
from pathlib import Path

from fastapi import Depends, FastAPI
from fastapi.responses import FileResponse
from fastapi.security import HTTPBearer
from fastapi.staticfiles import StaticFiles

from orgmem import __version__
from orgmem.web.access import Caller, Hosts
from orgmem.web.gate import Gate
from orgmem.web.notices import HEADER
from orgmem.web.parameters import failures, refuse_unknown_parameters
from orgmem.web.replies import handle_errors
from orgmem.web.routes import events, inbox, project, records, search, sessions

_STATIC = Path(__file__).with_name("static")
# This only documents the token. The gate checks it, before any body is read.
_BEARER = HTTPBearer(scheme_name="token", description="ORGMEM_TOKEN, or the one in the printed link.", auto_error=False)


def create_app(callers: Mapping[str, Caller], hosts: Hosts) -> FastAPI:
    """Return the web application. `callers` says what each token grants."""
    app = FastAPI(
        title="orgmem",
        version=__version__,
        summary="A team's memory, kept as YAML files in its git repository.",
        description=f"Notices, such as that a secret was redacted, come as a JSON array in the header `{HEADER}`.",
        docs_url=None,  # FastAPI's pages load their scripts from a CDN
        redoc_url=None,
        redirect_slashes=False,
        generate_unique_id_function=lambda route: route.name,
    )
    for routes in (search, records, events, inbox, sessions, project):
        app.include_router(
            routes.router,
            prefix="/api",
            dependencies=[Depends(_BEARER), Depends(refuse_unknown_parameters)],
            responses=failures(400, 401, 403, 413, 422, 503),
        )
    # Windows takes these from its registry, where they are often wrong, and browsers then refuse the files.
    for suffix, media_type in ((".js", "text/javascript"), (".css", "text/css"), (".svg", "image/svg+xml")):
        mimetypes.add_type(media_type, suffix)
    app.add_api_route("/", _page, methods=["GET", "HEAD"], include_in_schema=False)
    app.mount("/static", StaticFiles(directory=_STATIC, check_dir=False))
    app.add_middleware(Gate, callers=callers, hosts=hosts)
    handle_errors(app)
    return app


async def _page() -> FileResponse:
    return FileResponse(_STATIC / "index.html")
