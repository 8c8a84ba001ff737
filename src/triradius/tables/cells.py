"""The one way that text stays text in a CSV file: an apostrophe before what a spreadsheet would change."""

import re

#: What R, pandas, databases and spreadsheets write for no value.
NO_VALUE = frozenset({"", "-", "?", "NA", "N/A", "n/a", "#N/A", "NULL", "null", "None", "NaN", "nan", "\\N"})

_MONTH = (
    r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?"
)
_CHANGED = re.compile(
    rf"""
    (?:
        \s*[=+\-@＝＋－＠] | [\t\r\n]                   # a formula
      | \s*(?:
            [0-9]+[-/:.,][0-9]+(?:[-/:., ][0-9]+)*      # a date, time or decimal: 17/3
          | 0[0-9]+ | [0-9]{{12,}} | [0-9]+e[-+]?[0-9]+ # digits that would be lost: 017
          | {_MONTH}[-/ ]?[0-9]{{1,4}} | [0-9]{{1,2}}[-/ ]?{_MONTH}
        )\s*\Z
    )
    """,  # noqa: RUF001
    re.VERBOSE | re.IGNORECASE,
)


def protect(text: str) -> str:
    """The cell to write for `text`. Pass only text: numbers are meant to be read as numbers."""
    return f"'{text}" if _at_risk(text) else text


def restore(cell: str) -> str:
    """The text that `protect` was given."""
    return cell[1:] if cell.startswith("'") and _at_risk(cell) else cell


def _at_risk(text: str) -> bool:
    bare = text.lstrip("'")
    return bool(bare and (bare in NO_VALUE or _CHANGED.match(bare)))
