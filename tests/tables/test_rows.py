"""A table as people save it reads as a clean one does, or is refused for a reason it names."""

import csv
import io
import json
import re
import subprocess
import sys
import tracemalloc
import zipfile
from datetime import UTC, date, datetime

import polars as pl
import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st

from forecast_ledger.records.refusals import Invalid, TooLarge
from forecast_ledger.tables.rows import read_rows

CLEAN = "event,model,probability\n01,emos,0.7\nNA,team b,0.07\n"
RECORDS = [
    {"event": "01", "model": "emos", "probability": 0.7},
    {"event": "NA", "model": "team b", "probability": 0.07},
]


def read(content, kind="forecasts", **options):
    return read_rows(content if isinstance(content, bytes) else content.encode(), kind, **options)


def refusal(content, kind="forecasts", **options):
    with pytest.raises(Invalid) as caught:
        read(content, kind, **options)
    return caught.value.detail


def column(name, cells, kind="events", separator="\t", **options):
    rows = "".join(f"e{number}{separator}{cell}\n" for number, cell in enumerate(cells))
    text = f"{'id' if kind == 'events' else 'event'}{separator}{name}\n{rows}"
    return [record.get(name) for record in read(text, kind, **options).records]


def column_refusal(*arguments, **options):
    with pytest.raises(Invalid) as caught:
        column(*arguments, **options)
    return caught.value.detail


def workbook(**sheets):
    saved = io.BytesIO()
    with xlsxwriter.Workbook(saved, {"default_date_format": "yyyy-mm-dd"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                for place, cell in enumerate(row):
                    if isinstance(cell, tuple):
                        sheet.write_formula(number, place, cell[0], None, cell[1])
                    else:
                        sheet.write(number, place, cell)
    return saved.getvalue()


def parquet(rows):
    saved = io.BytesIO()
    pl.DataFrame(rows).write_parquet(saved)
    return saved.getvalue()


SHEET = [list(RECORDS[0]), *(list(record.values()) for record in RECORDS)]
SAVED = {
    "clean": (CLEAN, [2, 3]),
    "byte order mark, CRLF": ("\ufeff" + CLEAN.replace("\n", "\r\n"), [2, 3]),
    "CR": (CLEAN.replace("\n", "\r"), [2, 3]),
    "no last newline": (CLEAN.rstrip(), [2, 3]),
    "decimal commas": (CLEAN.replace(",", ";").replace(".", ","), [2, 3]),
    "tabs": (CLEAN.replace(",", "\t"), [2, 3]),
    "title": ("Rain, 2027\nExported by,Ana\n\n" + CLEAN, [5, 6]),
    "sep line": ("sep=;\n" + CLEAN.replace(",", ";"), [3, 4]),
    "blank rows": (CLEAN.replace("\n", "\n\n,,\n"), [4, 7]),
    "comment": (CLEAN.replace("NA", "# late\nNA"), [2, 4]),
    "header": (CLEAN.replace("event,model,probability", " Event , MODEL,Probability "), [2, 3]),
    "spaces": (CLEAN.replace(",", ", ").replace("team b", '"team b"'), [2, 3]),
    "trailing separators": (CLEAN.replace("7\n", "7,\n"), [2, 3]),
    "percent": (CLEAN.replace("0.7", "70%").replace("0.07", "7 %"), [2, 3]),
    "short numbers": (CLEAN.replace("0.7", ".7").replace("0.07", "7e-2"), [2, 3]),
    "index": (",event,model,probability\n0,01,emos,0.7\n1,NA,team b,0.07\n", [2, 3]),
    "JSON Lines": ("\n\n".join(map(json.dumps, RECORDS)), [1, 3]),
    "JSON": (json.dumps(RECORDS), [1, 2]),
    "Parquet": (parquet(RECORDS), [1, 2]),
    "workbook": (workbook(notes=[["Read me"]], data=[[], ["Rain"], *SHEET]), [4, 5]),
}


@pytest.mark.parametrize("way", SAVED)
def test_however_it_is_saved_it_gives_the_same_records_and_true_lines(way):
    content, lines = SAVED[way]
    rows = read(content)
    assert (rows.records, rows.lines) == (RECORDS, lines)


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (CLEAN.replace("0.7", "70"), "Line 2 has '70', which is over 1. If these are perc"),
        (CLEAN.replace("0.07", "-0.01"), "Line 3 has '-0.01', which is not a probability"),
        (CLEAN.replace("0.07", "-0.01"), "--missing -0.01"),
        (CLEAN.replace("0.07", "inf"), "Line 3 has 'inf', which is not a number"),
        (CLEAN.replace("0.07", "0,07"), "Line 3 has 4 cells"),
        (CLEAN.replace("team b,", ""), "Line 3 has 2 cells"),
        ("event,probability,model\na,0,7,\nb,0.5,m\n", "Line 2 has 4 cells"),
        (CLEAN.replace("team", '"team'), "Line 3 has a quotation mark"),
        (CLEAN.replace("team", "équipe").encode("cp1252"), "Line 3 is not UTF-8 text"),
        (CLEAN.encode("utf-16"), "--encoding utf-16"),
        (CLEAN.encode("utf-16-le"), "--encoding utf-16"),
        ("00,emos,0.1\n" + CLEAN, "Line 1 looks like data"),
        (CLEAN.replace("model", "probability"), "'probability' 2 times"),
        (CLEAN.replace("model", "Probability"), "Another column also gives"),
        (CLEAN.replace("model", "modle"), "modle: There is no such field"),
        (" \n", "The file is empty"),
        ('{"event": "a"}\n{"event": "b", "event": "c"}', "Line 2 is not valid JSON"),
        (parquet(RECORDS)[:-20], "cannot be read as Parquet"),
        (workbook(a=SHEET)[:-200], "cannot be read as a workbook"),
        (workbook(a=SHEET, b=SHEET), "--sheet"),
        (workbook(a=[*SHEET, ["x", "m", ("=1/0", "#DIV/0!")]]), "Row 4 has '#DIV/0!'"),
        (
            workbook(a=[[None, *row] for row in [*SHEET, ["x", "m", ("=A1", "")]]]),
            "Row 4 has 'a formula",
        ),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)
def test_what_cannot_be_read_for_sure_is_refused_with_its_cause(content, said):
    assert said in refusal(content)


def test_options_settle_what_was_refused():
    assert (
        read("event,model,probability\n01,emos,70\nNA,team b,7\n", percent=True).records == RECORDS
    )
    assert read(CLEAN.encode("utf-16"), encoding="utf-16").records == RECORDS
    assert read(workbook(a=SHEET[:2], b=SHEET), sheet="b").records == RECORDS
    for other in (CLEAN, parquet(RECORDS)):
        assert "not a workbook" in refusal(other, sheet="b")
    cells = ["-0.010", "NA", "n/a", "", "#N/A", "NaN", "?", "0"]
    assert column("probability", cells, "forecasts", missing=["-0.01", "?"]) == [None] * 7 + [0]


@pytest.mark.parametrize(
    "spelling",
    [
        *("2027-07-13T18:30:00Z", "2027-07-13 20:30:00+02:00", "2027-07-13T20:30+0200"),
        *("2027-07-13 20:30", "2027/7/13 20:30:00.000", "13/07/2027 20:30", "7/13/2027 8:30 PM"),
        *("13.07.2027 20:30", "13 Jul 2027 18:30 UTC", "July 13th, 2027 at 8:30pm"),
        *("Tue, 13 Jul 2027 18:30:00 GMT", "13-Jul-27 20:30", "2027-07-13 08:30:00-10:00"),
    ],
)
def test_spellings_of_a_time(spelling):
    assert column("closes_at", [spelling], timezone="Europe/Paris") == ["2027-07-13T18:30:00Z"]


def test_the_order_of_day_and_month_comes_from_the_column_or_from_the_user():
    def days(*cells, **options):
        return [time[:10] for time in column("closes_at", cells, timezone="UTC", **options)]

    assert days("03/04/2027", "13/04/2027") == ["2027-04-03", "2027-04-13"]
    assert days("03/04/2027", "03/14/2027") == ["2027-03-04", "2027-03-14"]
    assert days("03/04/27", date_order="mdy") == ["2027-03-04"]
    assert days("03.04.2027") == days("20270403") == ["2027-04-03"]
    assert days("46480", epoch="excel") == days("1806710400", epoch="s") == ["2027-04-03"]


@pytest.mark.parametrize(
    ("cells", "options", "said"),
    [
        (["04/04/2027", "03/04/2027"], {}, "Line 3 has '03/04/2027', whose day and month"),
        (["13/04/27"], {}, "--date-order dmy or --date-order ymd"),
        (["13/04/2027", "04/14/2027"], {}, "in another order than other rows"),
        (["04/14/2027"], {"date_order": "dmy"}, "not a date"),
        (["2027-02-30"], {}, "not a date"),
        (["2027-07-01 06:00 EST"], {}, "initials"),
        (["2027-07-01 13:00 pm"], {}, "not a date"),
        (["46480"], {}, "--epoch excel"),
        (["2027-01-03"], {"timezone": None}, "--timezone"),
        (["2027-10-31 02:30"], {"timezone": "Europe/Paris"}, "skip or repeat"),
        (["2027-03-28 02:30"], {"timezone": "Europe/Paris"}, "skip or repeat"),
        (["2027-01-03"], {"timezone": "Paris"}, "Name a time zone"),
    ],
)
def test_a_doubtful_time_is_refused(cells, options, said):
    assert said in column_refusal("closes_at", cells, **{"timezone": "UTC", **options})


def test_a_mark_is_for_thousands_only_when_the_table_or_the_user_says_so():
    assert column("weight", ["1,234", "2.5", "1 000"]) == [1234, 2.5, 1000]
    assert column("weight", ["1.234", "2,5"], separator=";") == [1234, 2.5]
    assert column("weight", ["1.234", "2"], separator=",") == [1.234, 2]
    assert column("weight", ["1,234"], decimal="comma") == [1.234]
    assert "--decimal" in column_refusal("weight", ["1,234", "2"])
    assert "--decimal" in column_refusal("weight", ["1.234", "2"], separator=";")
    assert "--decimal" in refusal(
        workbook(a=[["id", "weight"], ["a", "1.000"], ["b", "2,5"]]), "events"
    )
    assert "Give a weight" in column_refusal("weight", ["2", "NA"])
    assert column("probability", ["1,000", "0,125"], "forecasts") == [1, 0.125]


def test_outcomes_are_yes_and_no_or_labels_as_the_study_needs():
    cells = ["yes", "No", "TRUE", "1.0", "0", "f"]
    assert column("outcome", cells, "resolutions") == [True, False, True, True, False, False]
    assert column("outcome", ["0", "1", "NA"], "resolutions", outcome="label") == ["0", "1", "NA"]
    assert "Line 3 has '0.5'" in column_refusal(
        "outcome", ["1", "0.5"], "resolutions", outcome="yes_or_no"
    )


def test_objects_come_as_json_or_as_a_column_for_each_key():
    expected = {"id": "a", "outcomes": ["x", "y"], "tags": {"site": "01"}, "covariates": {"t": -2}}
    spread = "id,outcomes,tags.site,covariates.t,tags.other\na,x | y,01,\u22122,\n"
    whole = 'id,outcomes,tags,covariates\na,"[""x"",""y""]","{""site"":""01""}","{""t"":-2}"\n'
    for content in (spread, whole, json.dumps(expected), parquet([expected])):
        assert read(content, "events").records == [expected]


def test_typed_values_keep_every_digit_and_their_dates():
    row = {"event": date(2027, 7, 1), "model": 7, "probability": 1.23456789012345e-11}
    expected = {"event": "2027-07-01", "model": "7", "probability": row["probability"]}
    assert read(workbook(a=[list(row), list(row.values())])).records == [expected]
    timed = row | {"issued_at": datetime(2027, 7, 1, 0, 0, 0, 5, UTC)}
    assert read(parquet([timed])).records == [
        expected | {"issued_at": "2027-07-01T00:00:00.000005Z"}
    ]


NAMES = st.text(' ab01,;"\n\té#', min_size=1, max_size=6).filter(lambda text: text == text.strip())


@settings(max_examples=150)
@given(
    st.lists(st.tuples(NAMES, NAMES, st.floats(0, 1)), min_size=1, max_size=5),
    st.sampled_from(",;\t"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_whatever_a_csv_writer_writes_comes_back(rows, separator, quoting):
    text, lines = io.StringIO(), []
    writer = csv.writer(text, delimiter=separator, quoting=quoting)
    for row in [list(RECORDS[0]), *rows]:
        lines.append(text.getvalue().count("\n") + 1)
        writer.writerow(row)
    found = read(text.getvalue())
    assert [tuple(record.values()) for record in found.records] == rows
    assert found.lines == lines[1:]


@settings(max_examples=200)
@given(st.lists(st.sampled_from([*',;"\n\r\t-.:%/{[]', "1", "0.5", "2027", "x", " "]), max_size=25))
def test_any_text_gives_rows_or_a_refusal(pieces):
    for header in ("", "closes_at,weight\n", "tags;resolves_at\n"):
        try:
            rows = read(header + "".join(pieces), "events", timezone="UTC")
        except Invalid as refused:
            assert refused.detail.endswith(".")  # noqa: PT017
        else:
            assert len(rows.records) == len(rows.lines)


def test_the_server_and_the_client_start_without_polars():
    modules = "forecast_ledger.http.app, forecast_ledger.client, forecast_ledger.tables.rows"
    check = f"import sys, {modules}; sys.exit('polars' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0


def test_a_header_of_many_blanks_does_not_multiply_the_table():
    tracemalloc.start()
    records = read("event,model" + "," * 1100 + "\n" + "e,m\n" * 5000).records
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert records == [{"event": "e", "model": "m"}] * 5000
    assert peak < 20 << 20


def test_a_far_off_cell_does_not_make_its_empty_space_be_read():
    saved = io.BytesIO()
    with xlsxwriter.Workbook(saved) as book:
        table, notes = book.add_worksheet("table"), book.add_worksheet("notes")
        for number, row in enumerate(SHEET):
            table.write_row(number, 0, row)
        table.write_blank("XFD1048576", None, book.add_format({"bold": True}))
        notes.write("A1", "Notes")
        notes.write("AB200000", "stray")
    assert read(saved.getvalue()).records == RECORDS


def test_a_sheet_that_spans_too_many_cells_is_refused():
    saved = io.BytesIO()
    with xlsxwriter.Workbook(saved) as book:
        sheet = book.add_worksheet()
        sheet.write_column("A1", ["event"] * 5000)
        sheet.write(0, 11_000, "stray")
    with pytest.raises(TooLarge, match="stray cells"):
        read(saved.getvalue())


def test_reading_leaves_the_csv_module_as_it_was():
    read(CLEAN)
    assert csv.field_size_limit() == 131_072


def test_a_quotation_mark_within_a_cell_is_part_of_it():
    text = 'event,model\n5\'10",a ""b\n "x, ""y""",m\n'
    assert [tuple(r.values()) for r in read(text).records] == [("5'10\"", 'a ""b'), ('x, "y"', "m")]


def test_a_month_is_its_first_day():
    starts = column("closes_at", ["Jan 2019", "February-2020"], timezone="UTC")
    assert starts == ["2019-01-01T00:00:00Z", "2020-02-01T00:00:00Z"]


def test_a_zones_initials_are_named_as_the_cause():
    said = refusal("id,closes_at\ne,2024-01-01 10:00 EST\n", "events", timezone="UTC")
    assert "Line 2" in said
    assert "initials" in said
    assert "--timezone" in said


def test_a_workbook_may_be_strict_open_xml():
    saved, usual = io.BytesIO(), zipfile.ZipFile(io.BytesIO(workbook(table=SHEET)))
    with zipfile.ZipFile(saved, "w") as strict:
        for name in usual.namelist():
            namespace = rb"schemas.openxmlformats.org/(spreadsheetml|officeDocument)/2006"
            strict.writestr(name, re.sub(namespace, rb"purl.oclc.org/ooxml/\1", usual.read(name)))
    assert read(saved.getvalue()).records == RECORDS


def test_excel_may_end_a_block_of_rows_at_another_column():
    ends = [",why"] * 15 + [""] * 16 + [",why,,,"] * 5
    lines = ["event,model,rationale", *(f'e{n},"m"{end}' for n, end in enumerate(ends))]
    found = [record.get("rationale") for record in read("\n".join(lines)).records]
    assert found == ["why"] * 15 + [None] * 16 + ["why"] * 5
    assert "Line 17 has 2 cells" in refusal("\n".join(lines[:17]))
    assert "Line 17 has 2 cells" in refusal("\n".join([*lines[:20], "e,m,why"]))
