import csv
import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from triradius.batch.layout import prediction_row
from triradius.batch.rows import open_rows
from triradius.decision.prediction import Prediction
from triradius.errors import UsageError
from triradius.tables.cells import restore
from triradius.tables.text import encode
from triradius.tables.writer import Format, Formatter

TEXT = st.text(st.sampled_from("a1 é指\r\n\t\"',=-\\\x1b\x85\u2028"), min_size=1)


@given(st.lists(TEXT))
def test_any_text_comes_back_from_csv_and_json_lines(names):
    rows = [{"name": name, "n": -1} for name in names]
    text = encode(Formatter(Format.csv, ["name", "n"]).text(rows, header=True)).decode()
    assert [restore(row["name"]) for row in csv.DictReader(io.StringIO(text, newline=""))] == names
    assert list(map(json.loads, Formatter(Format.jsonl, []).text(rows).splitlines())) == rows


@given(TEXT)
def test_a_table_row_is_one_printable_line(name):
    [line] = Formatter(Format.table, ["name"]).text([{"name": f"x{name}\udcff"}]).splitlines()
    assert line.isprintable()


def test_csv_keeps_text_from_a_spreadsheet_and_numbers_as_numbers():
    row = {"a": "=1+1", "b": -1.5, "c": ["arch", "whorl"], "d": None}
    assert Formatter(Format.csv, "abcd").text([row]) == "'=1+1,-1.5,arch whorl,\n"


def test_a_file_is_replaced_only_on_request_and_only_by_a_whole_one(tmp_path):
    output = tmp_path / "rows.CSV"
    output.write_text("good")
    with pytest.raises(UsageError, match="--overwrite"), open_rows(["a"], output=output):
        pass
    with pytest.raises(KeyboardInterrupt), open_rows(["a"], output=output, overwrite=True) as write:
        write([{"a": 1}])
        raise KeyboardInterrupt
    assert [path.read_text() for path in tmp_path.iterdir()] == ["good"]
    with open_rows(["a"], output=output, overwrite=True) as write:
        write([{"a": 1}])
        write([{"a": 2}])
    assert output.read_text() == "a\n1\n2\n"


def test_an_unknown_suffix_needs_a_format(tmp_path):
    with pytest.raises(UsageError, match="--format"), open_rows(["a"], output=tmp_path / "rows.xlsx"):
        pass


@pytest.mark.parametrize(
    ("source", "index", "shown"), [("card.an2", 2, "card.an2 (print 2, person 7)"), (None, 0, "person 7")]
)
def test_the_table_says_whose_print_a_row_is(source, index, shown):
    prediction = Prediction(source=source, index=index, person="7", status="classified", model="m")
    assert prediction_row(Format.table, prediction)["source"] == shown
