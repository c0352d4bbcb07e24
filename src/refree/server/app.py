"""The routes of the service."""

import asyncio
import json
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import asdict, replace
from functools import reduce
from operator import or_
from types import GenericAlias
from typing import Any

from fastapi import Depends, FastAPI, HTTPException, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, Response
from fastapi.security import HTTPBearer
from pydantic import BaseModel, ConfigDict, Field, create_model

from refree._util.threads import worker_count
from refree._util.version import __version__
from refree.errors import InputError, RefreeError
from refree.formats.estimate_fields import FIELDS, fields_given, values_of
from refree.formats.estimate_fields import Field as EstimateField
from refree.formats.tables import python_data
from refree.model.scoring import Scorer
from refree.report.pages import page
from refree.server.batching import Batcher, OverloadError
from refree.server.guards import Guards

MOST_SEGMENTS = 10_000


class Pair(BaseModel):
    """For a model of parses, `target` is the tree. Columns that a model reads go beside these."""

    model_config = ConfigDict(extra="allow")
    source: str
    target: str


class Question(BaseModel):
    model_config = ConfigDict(extra="forbid")
    segments: list[Pair]
    langs: str | None = Field(None, examples=["en-de"], description="To flag any other language.")
    spans: bool = Field(False, description="Whether to locate the errors.")


def _schema_of(field: EstimateField) -> tuple[Any, Any]:
    """Return a field's type and description, for OpenAPI."""
    kind: Any = {"number": float | None, "names": list[str]}.get(field.kind)
    if field.records:
        kind = GenericAlias(list, reduce(or_, field.records)) | None
    if field.needs_risk:
        return kind, Field(None, description=f"{field.description} Only from a model with risk.")
    return kind, Field(description=field.description)


_RATING_FIELDS: dict[str, Any] = {field.name: _schema_of(field) for field in FIELDS}
Rating = create_model("Rating", **_RATING_FIELDS)


class Answer(BaseModel):
    estimates: list[Rating] = Field(description="One for each segment, in order.")  # type: ignore[valid-type]


def make_app(scorer: Scorer, token: str | None) -> FastAPI:
    model = scorer.model
    _warm_up(scorer)
    batcher = Batcher(worker_count(scorer.threads))

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        yield
        batcher.close()

    app = FastAPI(title="refree", version=__version__, lifespan=lifespan, redoc_url=None)
    app.add_middleware(Guards, token=token)
    html = page("page", "refree.server", {"needsToken": bool(token), "spans": model.marks_spans})
    # What a request does not ask for is null.
    fields = fields_given(spans=True, risk=scorer.gives_risk)
    refusals: Any = {413: {"description": "Too large"}, 429: {"description": "Overloaded"}}

    @app.post(
        "/score",
        response_model=Answer,
        responses=refusals,
        dependencies=[Depends(HTTPBearer(auto_error=False))] if token else [],
    )
    async def score(question: Question, request: Request) -> Response:
        """Score segments, as `refree score` does."""
        if len(question.segments) > MOST_SEGMENTS:
            raise HTTPException(
                413, f"a request may have {MOST_SEGMENTS:,} segments. Send fewer at a time."
            )
        rows = list(python_data.read(map(dict, question.segments), ()))
        reading = replace(scorer.reading, langs=question.langs or scorer.reading.langs)
        try:
            asked = replace(scorer, reading=reading, spans=question.spans, threads=1)
            found = await asyncio.wrap_future(
                batcher.submit(rows, asked, request.scope["received"])
            )
        except OverloadError as error:
            raise HTTPException(
                429, "too much is waiting. Try again shortly.", {"Retry-After": "1"}
            ) from error
        except RefreeError as error:
            raise HTTPException(
                422 if isinstance(error, InputError) else 503, str(error)
            ) from error
        return _json({"estimates": [values_of(estimate, fields) for estimate in found]})

    @app.get("/health")
    async def health() -> dict[str, Any]:
        """Say that the model is loaded, and what its scores mean."""
        return {
            "status": "ok",
            "model": model.recipe,
            "task": model.task,
            "scale": asdict(model.scale),
        }

    @app.get("/", include_in_schema=False)
    async def home() -> HTMLResponse:
        return HTMLResponse(html)

    @app.exception_handler(RequestValidationError)
    async def invalid(request: Request, error: RequestValidationError) -> Response:
        """The default would send the whole request back."""
        faults = (f"{'.'.join(map(str, one['loc']))}: {one['msg']}" for one in error.errors()[:5])
        return _json({"detail": "; ".join(faults)}, 422)

    return app


def _warm_up(scorer: Scorer) -> None:
    """The first request should not pay for loading, and a fault should show before any comes."""
    model, example = scorer.model, scorer.task.example
    if example and model.extractor.inputs and not model.extractor.numbers:
        list(replace(scorer, spans=model.marks_spans, glossary=None).score([example]))


def _json(content: Any, status: int = 200) -> Response:
    """Escaped to ASCII, text with half of a surrogate pair can be sent too."""
    return Response(json.dumps(content, default=asdict), status, media_type="application/json")
