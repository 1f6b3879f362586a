"""What a hubverse hub's `tasks.json` and `admin.json` say about its targets."""

import re
from calendar import monthrange
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from functools import cached_property
from itertools import product
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

from pydantic import BaseModel

from forecast_ledger.importers.documents import read_document
from forecast_ledger.importers.hubverse.bins import bin_labels
from forecast_ledger.records.asked.file_options import Reading, Zone
from forecast_ledger.records.times import to_micros

Task = dict[str, str]
"""The task ids of one event, without those that are missing."""

_STEPS = {"day": 1, "week": 7}
_ORIGINS = ("reference_date", "origin_date", "forecast_date")


def task_name(name: str) -> str:
    return re.sub(r"[\s-]+", "_", name.strip().lower())


def _date(text: str | None) -> date | None:
    with suppress(ValueError):
        return date.fromisoformat(text or "")
    return None


def _stated_day(task: Task) -> date | None:
    return _date(task.get("target_end_date") or task.get("target_date"))


def _last_of_month(day: date) -> date:
    return day.replace(day=monthrange(day.year, day.month)[1])


def _months_after(day: date, count: int) -> date:
    """The end of a month leads to the end of another."""
    year, month = divmod(day.year * 12 + day.month - 1 + count, 12)
    last = _last_of_month(date(year, month + 1, 1))
    return last if day == _last_of_month(day) else last.replace(day=min(day.day, last.day))


class _Values(BaseModel):
    required: list[str | int | float] | None = None
    optional: list[str | int | float] | None = None

    @cached_property
    def all(self) -> dict[str, None]:
        values = [*(self.required or []), *(self.optional or [])]
        return dict.fromkeys(re.sub(r"^(-?\d+)\.0$", r"\1", str(value)) for value in values)


def _as_read(name: str, value: str) -> str:
    """In a column of dates, a month is read as its first day."""
    is_month = name.endswith("date") and re.fullmatch(r"\d{4}-\d\d", value)
    return f"{value}-01" if is_month else value


class _Output(BaseModel):
    output_type_id: _Values = _Values()


class _Target(BaseModel):
    target_name: str
    target_keys: dict[str, Any] | None = None
    target_type: str
    description: str | None = None
    time_unit: str | None = None


class _ModelTask(BaseModel):
    task_ids: dict[str, _Values]
    output_type: dict[str, _Output | None]
    target_metadata: list[_Target]

    @cached_property
    def allowed(self) -> dict[str, dict[str, None]]:
        """An empty entry is a task id that must be missing, which older hubs spell NA."""
        return {
            task_name(name): {_as_read(name, value): None for value in values.all if value != "NA"}
            for name, values in self.task_ids.items()
        }


class _Due(BaseModel):
    relative_to: str | None = None
    end: int | date


class _Round(BaseModel):
    round_id_from_variable: bool
    round_id: str
    model_tasks: list[_ModelTask]
    submissions_due: _Due


class _Tasks(BaseModel):
    rounds: list[_Round]


class Admin(BaseModel):
    name: str
    timezone: Zone
    model_output_dir: str = "model-output"


@dataclass(frozen=True)
class Target:
    """One target, as one output type, in one kind of round."""

    round: _Round
    task: _ModelTask
    about: _Target
    output_type: str
    ids: _Values
    zone: ZoneInfo

    @cached_property
    def labels(self) -> list[str] | None:
        if self.output_type == "cdf":
            return bin_labels(list(self.ids.all))
        return list(self.ids.all) if self.output_type == "pmf" else None

    @cached_property
    def allowed(self) -> dict[str, dict[str, None]]:
        keys = {  # Older hubs have each value in a list.
            task_name(name): dict.fromkeys(map(str, value if isinstance(value, list) else [value]))
            for name, value in (self.about.target_keys or {}).items()
        }
        variable = self.round.round_id_from_variable
        return {
            **self.task.allowed,
            **keys,
            **({} if variable else {"round": {self.round.round_id: None}}),
        }

    def misfits(self, task: Task) -> list[str]:
        """The task ids whose values this target does not have."""
        return [
            name
            for name in sorted(task.keys() | self.task.allowed.keys())
            if (
                task.get(name) not in values if (values := self.allowed.get(name)) else name in task
            )
        ]

    def closes_at(self, task: Task) -> int | None:
        due = self.round.submissions_due
        if isinstance(due.end, date):
            return self._end_of(due.end)
        day = _date(task.get(task_name(due.relative_to or "")))
        return self._end_of(day + timedelta(days=due.end)) if day else None

    def day(self, task: Task) -> date | None:
        """The date that a task is about: as stated, or where its horizon leads."""
        return _stated_day(task) or self._step(task)

    def resolves_at(self, task: Task) -> int | None:
        """The end of the last day that the outcome depends on, if the hub says which that is."""
        day = self.day(task)
        if day and self.about.time_unit == "month" and (day.day == 1 or not _stated_day(task)):
            day = _last_of_month(day)
        if day is None and self.about.target_type == "date":
            day = max(filter(None, map(_date, self.ids.all)), default=None)
        return self._end_of(day) if day else None

    def tasks(self, round_id: str) -> Iterator[Task]:
        """Every task of a round, with the end date that its horizon implies."""
        name = task_name(self.round.round_id) if self.round.round_id_from_variable else "round"
        if round_id not in self.allowed[name]:
            return
        values = {key: list(values) for key, values in self.allowed.items() if values}
        values[name] = [round_id]
        derived = next((key for key in ("target_end_date", "target_date") if key in values), None)
        if derived and self._step({key: of[0] for key, of in values.items()}):
            del values[derived]
        for combination in product(*values.values()):
            task = dict(zip(values, combination, strict=True))
            if derived and derived not in task:
                task[derived] = str(self._step(task))
            if not self.misfits(task):
                yield task

    def _step(self, task: Task) -> date | None:
        origin = next(filter(None, (_date(task.get(name)) for name in _ORIGINS)), None)
        if not origin or not re.fullmatch(r"-?\d{1,4}", task.get("horizon", "")):
            return None
        if self.about.time_unit == "month":
            return _months_after(origin, int(task["horizon"]))
        days = _STEPS.get(self.about.time_unit or "")
        return origin + timedelta(days=days * int(task["horizon"])) if days else None

    def _end_of(self, day: date) -> int:
        return to_micros(datetime.combine(day, time(23, 59, 59), self.zone))


def read_config(hub: Path, reading: Reading) -> tuple[Admin, list[Target]]:
    admin = read_document(hub / "hub-config" / "admin.json", Admin, reading)
    tasks = read_document(hub / "hub-config" / "tasks.json", _Tasks, reading)
    return admin, [
        Target(round, task, about, name, output.output_type_id, ZoneInfo(admin.timezone))
        for round in tasks.rounds
        for task in round.model_tasks
        for name, output in task.output_type.items()
        if output
        for about in task.target_metadata
    ]
