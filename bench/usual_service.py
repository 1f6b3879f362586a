"""The baseline for writes: an ordinary FastAPI and SQLAlchemy ORM service."""

import os
from datetime import UTC, datetime
from hashlib import sha256
from typing import Annotated

from fastapi import Depends, FastAPI, Header, HTTPException
from pydantic import BaseModel, Field
from sqlalchemy import DateTime, ForeignKey, create_engine, select
from sqlalchemy.orm import DeclarativeBase, Mapped, Session, mapped_column


class Base(DeclarativeBase):
    type_annotation_map = {datetime: DateTime(timezone=True)}  # noqa: RUF012


class Key(Base):
    __tablename__ = "usual_keys"
    id: Mapped[int] = mapped_column(primary_key=True)
    digest: Mapped[str] = mapped_column(unique=True)


class Event(Base):
    __tablename__ = "usual_events"
    id: Mapped[str] = mapped_column(primary_key=True)
    closes_at: Mapped[datetime]
    outcome: Mapped[bool | None]


class Forecast(Base):
    __tablename__ = "usual_forecasts"
    id: Mapped[int] = mapped_column(primary_key=True)
    event: Mapped[str] = mapped_column(ForeignKey("usual_events.id"))
    model: Mapped[str]
    probability: Mapped[float]
    model_version: Mapped[str]
    data_version: Mapped[str]
    recorded_at: Mapped[datetime]


class ForecastIn(BaseModel):
    event: str
    model: str
    probability: float = Field(ge=0, le=1)
    model_version: str
    data_version: str


def connect(url):
    return create_engine(url.replace("postgresql:", "postgresql+psycopg:"), pool_size=40)


def create_app():
    app, engine = FastAPI(), connect(os.environ["USUAL_DATABASE_URL"])

    def authorised_session(authorization: Annotated[str, Header()]):
        digest = sha256(authorization.removeprefix("Bearer ").encode()).hexdigest()
        with Session(engine) as session:
            if session.scalar(select(Key).where(Key.digest == digest)) is None:
                raise HTTPException(401)
            yield session

    authorised = Annotated[Session, Depends(authorised_session)]

    @app.post("/forecast", status_code=201)
    def submit_one(body: ForecastIn, session: authorised):
        event, now = session.get(Event, body.event), datetime.now(UTC)
        if event is None or event.closes_at < now:
            raise HTTPException(409)
        session.add(Forecast(**body.model_dump(), recorded_at=now))
        session.commit()
        return {"count": 1}

    @app.post("/forecasts", status_code=201)
    def submit_many(body: list[ForecastIn], session: authorised):
        wanted, now = {row.event for row in body}, datetime.now(UTC)
        events = session.scalars(select(Event).where(Event.id.in_(wanted))).all()
        if len(events) < len(wanted) or any(event.closes_at < now for event in events):
            raise HTTPException(409)
        session.add_all(Forecast(**row.model_dump(), recorded_at=now) for row in body)
        session.commit()
        return {"count": len(body)}

    return app
