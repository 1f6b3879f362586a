"""A small hubverse hub and small ForecastBench files, for rounds in any year."""

from tests.support.file_commands import write

LABELS = ["down", "flat", "up"]
OUTPUT = "reference_date,horizon,target_end_date,location,output_type,output_type_id,value\n"


def hub(folder, year):
    """One round on 10 January, due by the 7th, for two locations and two horizons."""
    task_ids = {
        "reference_date": [f"{year}-01-10"],
        "horizon": [0, 1],
        "target_end_date": [f"{year}-01-10", f"{year}-01-17"],
        "location": ["01", "US"],
    }
    about = {"target_name": "Trend", "target_type": "ordinal", "time_unit": "week"}
    task = {
        "task_ids": {name: {"required": None, "optional": of} for name, of in task_ids.items()},
        "output_type": {"pmf": {"output_type_id": {"required": LABELS}}},
        "target_metadata": [about],
    }
    round = {
        "round_id_from_variable": True,
        "round_id": "reference_date",
        "model_tasks": [task],
        "submissions_due": {"relative_to": "reference_date", "start": -6, "end": -3},
    }
    write(folder, "hub-config/tasks.json", {"rounds": [round]})
    write(folder, "hub-config/admin.json", {"name": "A hub", "timezone": "America/New_York"})
    return folder


def model_output(folder, year, model="team-m", *, up=0.7, location="01"):
    task = f"{year}-01-10,1,{year}-01-17,{location}"
    stated = {"up": up, "down": 0.1, "flat": round(0.9 - up, 6)}
    rows = [f"{task},pmf,{label},{value}\n" for label, value in stated.items()]
    text = OUTPUT + "".join(rows) + f"{task},quantile,0.5,1200\n"
    return write(folder, f"model-output/{model}/{year}-01-10-{model}.csv", text)


def oracle(folder, year, *outcomes):
    """Each outcome is as of a later day than the last. It does not depend on the horizon."""
    rows = [
        f"{year}-02-0{day},{year}-01-17,01,NA,pmf,{label},{int(label == outcome)}\n"
        for day, outcome in enumerate(outcomes, 1)
        for label in LABELS
    ]
    header = "as_of,target_end_date,location,horizon,output_type,output_type_id,oracle_value\n"
    return write(folder, "target-data/oracle-output.csv", header + "".join(rows))


def forecastbench(folder, year):
    """A question set, a forecast set and a resolution set."""
    due, days = f"{year}-07-21", [f"{year}-07-28", f"{year}-08-20"]
    text = {
        "question": "Up on {resolution_date} since {forecast_due_date}?",
        "resolution_criteria": "As published",
    }
    market, series = {"id": "007", "source": "manifold"}, {"id": "GDP", "source": "fred"}
    pair = {"id": ["GDP", "CPI"], "source": "fred", "resolution_date": days[0]}
    closing = {"market_info_close_datetime": f"{year}-12-31T00:00:00+00:00"}
    parts = {
        "questions": [
            market | text | closing | {"resolution_dates": "N/A", "freeze_datetime_value": "0.4"},
            series | text | {"resolution_dates": days, "freeze_datetime_value": "173.5"},
        ],
        "forecasts": [
            market | {"forecast": 0.2, "resolution_date": None},
            *(series | {"forecast": 0.9, "resolution_date": day} for day in days),
            pair | {"forecast": 0.5},
        ],
        "resolutions": [
            market | {"resolution_date": days[1], "resolved": True, "resolved_to": 0.0},
            market | {"resolution_date": days[0], "resolved": False, "resolved_to": 0.62},
            series | {"resolution_date": days[0], "resolved": True, "resolved_to": 1.0},
            series | {"resolution_date": days[1], "resolved": False, "resolved_to": 0.0},
        ],
    }
    about = {"question_set": f"{due}-llm.json", "organization": "Lab", "model": "big"}
    return [write(folder, f"{part}.json", about | {part: rows}) for part, rows in parts.items()]
