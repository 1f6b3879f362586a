"""Makes a small table take the way that large ones do."""

from unittest.mock import patch

from forecast_ledger.tables.formats import delimited


def every_column_coded():
    return patch.multiple(delimited, _CODED_FROM=0, _REPEATS=0)


def numbers_by_first_rows(count):
    return patch.multiple(delimited, _CODED_FROM=0, _CODING_ROWS=count, _REPEATS=count + 1)
