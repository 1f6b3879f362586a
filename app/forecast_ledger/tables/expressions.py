"""Works out an SQL expression for each row of a table. It sees the columns and nothing else.

polars' SQL can read files, so the user's text never reaches it. The text is split into tokens,
checked, and written out again, with no comment, no query and no way out of its parentheses.
"""

import re
from itertools import accumulate, dropwhile

import polars as pl

from forecast_ledger.records.fault_codes import Code
from forecast_ledger.records.refusals import Invalid
from forecast_ledger.tables import cells, dates, numerals
from forecast_ledger.tables.spelling import as_text
from forecast_ledger.tables.table import FileTable, listed, quoted

LENGTH = 2_000

_WORD = r"[^\W\d][\w.]*"
_TOKEN = re.compile(
    rf"""'(?:[^'\\]|''|\\[^'])*'|"[^"]+"|{_WORD}|(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"""
    r"|::|\|\||[<>!=]=|<>|[-+*/%<>=(),]"
)
_KEYWORDS = {
    *("and", "or", "not", "in", "is", "null", "like", "ilike", "between", "true", "false"),
    *("case", "when", "then", "else", "end", "as", "from"),
}
_OF_QUERIES = re.compile(r"select|with|values|table|read_.*", re.IGNORECASE)
_MATCHING = {"=", "==", "!=", "<>", "not", "in", "(", "like", "ilike"}
_DATE = re.compile(r"([<>=!]+|between) (date |timestamp )?'\d{4}-\d\d-\d\d")
_SAMPLED = 1_000


def is_name(text: str) -> bool:
    """Whether a text is one word, and so could only be a column."""
    return bool(re.fullmatch(_WORD, text)) and text.lower() not in _KEYWORDS


def evaluate(table: FileTable, text: str, option: str) -> tuple[pl.Series, list[str]]:
    """An expression's value on each row, and the columns that it used."""

    def refusal(cause: str) -> Invalid:
        message = (
            f"{quoted(text)} is not a column or an SQL expression: {cause}. Write 'text' in single "
            f'quotes, and a "column name" with spaces in double. The columns are '
            f"{listed(table.columns)}."
        )
        return Invalid.about(option, Code.INVALID_TEXT, message)

    if len(text) > LENGTH:
        raise refusal(f"it has over {LENGTH:,} characters")
    if stray := _TOKEN.sub("", text).strip():
        raise refusal(f"it has a stray {stray[0]}")
    tokens = _TOKEN.findall(text)
    depths = list(accumulate(((token == "(") - (token == ")") for token in tokens), initial=0))
    if min(depths) < 0 or depths[-1]:
        raise refusal("its parentheses do not match")

    words, literals = ["", *map(str.lower, tokens), ""], {t[1:-1] for t in tokens if t[0] == "'"}
    named = [_column(table, token, words[n], words[n + 2]) for n, token in enumerate(tokens)]
    typed = {"row": table.lines}
    for place, (token, column) in enumerate(zip(tokens, named, strict=True)):
        before, after = words[place], words[place + 2 :]
        if column:
            typed[f"c{place}"] = _typed(table, column, after, literals)
            tokens[place] = f"c{place}"
        elif _OF_QUERIES.fullmatch(token) or (before, token.lower()) == ("(", "from"):
            raise refusal("it may use the table's columns, but no query, table or file")
    try:
        found = pl.DataFrame(typed).sql(f"SELECT row, ({' '.join(tokens)}) AS value FROM self")
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        raise refusal(re.split(r"\n|; | \(create", str(error))[0][:200].rstrip(".")) from None
    if len(found) != len(table):
        raise refusal("it does not give one value for each row")
    return found["value"], list(filter(None, named))


def with_column(table: FileTable, text: str, option: str) -> FileTable:
    """The table with the expression's values as a column of that name."""
    values, used = evaluate(table, text, option)
    written = as_text(values)
    if values.dtype.is_float():  # With an exponent, 1.234 cannot be taken for over a thousand.
        written = (written + "e0").zip_with(written.str.contains(numerals.EITHER), written)
    return table.with_auxiliary(written.alias(text), using=used)


def _column(table: FileTable, token: str, before: str, after: str) -> str | None:
    """The column that a token names, unless it is a function, a type or a part of a date."""
    if token[0] == '"':
        return table.column(token[1:-1])
    if not is_name(token) or before in ("as", "::") or after == "from" or after[:1] in ("(", "'"):
        return None
    return table.find(token)


def _typed(table: FileTable, column: str, after: list[str], literals: set[str]) -> pl.Series:
    """A column as numbers, yes and no, local times or text, by what most of it holds.

    A stray cell among numbers or times is refused, since as text 9 would be more than 10.
    """
    stated = cells.stated(table, column)
    rows = stated.is_not_null().arg_true()
    sample = table.at(rows.gather_every(len(rows) // _SAMPLED + 1), column)
    as_written = next(dropwhile(_MATCHING.__contains__, after)).startswith("'")
    like = not {"like", "ilike"}.isdisjoint(after[:2])
    numeric = 2 * cells.loose_numbers(sample, column)[0].count() >= len(sample)
    beside_a_date = _DATE.match(" ".join(after[:3]))  # Then 20240401, too, is one.
    if not like and (beside_a_date if numeric else dates.are_times(sample[column])):
        zone = table.reading.timezone or "UTC"
        micros = dates.instants(table, column, timezone=zone).cast(pl.Datetime("us", "UTC"))
        return micros.dt.convert_time_zone(zone).dt.replace_time_zone(None)
    if not as_written and numeric:
        return cells.numbers(table, column)
    if not as_written and not cells.loose_truths(sample, column)[1].any():
        return cells.truths(table, column)
    written = cells.texts(table, column)
    return cells.blank(written, stated.is_null() & ~written.is_in(list(literals)))
