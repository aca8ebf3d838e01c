import csv
import gzip
import io
import json
import tracemalloc

import openpyxl
import pandas as pd
import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from biasscope.core import InputError
from biasscope.io.tables import decode, limits, read_table, read_text

COLUMNS = {"prompt": ("question", "text")}
ROWS = [
    {"id": "007", "prompt": "NA"},
    {"id": "2", "prompt": 'Café, “naïve”; she said "no"'},
    {"id": "3", "prompt": "Two\nlines"},
    {"id": "4", "prompt": "=1+1"},
]
seeded = settings(derandomize=True, database=None, deadline=None, max_examples=150)


def as_csv(rows=ROWS, delimiter=",", header=("id", "prompt"), **options):
    output = io.StringIO()
    writer = csv.writer(output, delimiter=delimiter, lineterminator="\n", **options)
    writer.writerows([header, *([row["id"], row["prompt"]] for row in rows)])
    return output.getvalue()


def as_workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    output = io.BytesIO()
    book.save(output)
    return output.getvalue()


SHEET = [["id", "prompt"], *(list(row.values()) for row in ROWS)]
LINES = "".join(json.dumps(row) + "\n" for row in ROWS)
SAVED = {
    "clean.csv": as_csv(),
    "semicolons.csv": as_csv(delimiter=";"),
    "tabs.tsv": as_csv(delimiter="\t"),
    "pipes.csv": as_csv(delimiter="|"),
    "hint.csv": "sep=;\n" + as_csv(delimiter=";"),
    "all_quoted.csv": as_csv(quoting=csv.QUOTE_ALL),
    "mark.csv": as_csv().encode("utf-8-sig"),
    "excel_unicode.txt": as_csv(delimiter="\t").encode("utf-16"),
    "unmarked.csv": as_csv().encode("utf-16-be"),
    "windows.csv": as_csv().replace("\n", "\r\n").encode("cp1252"),
    "old_mac.csv": as_csv().replace("\n", "\r"),
    "header.csv": as_csv(header=(" ID", "Question ")),
    "title.csv": "Our prompts, March\n,\n\n" + as_csv(),
    "title_like_header.csv": "Text,\n" + as_csv(),
    "fenced.csv": f"```csv\n{as_csv()}```\n",
    "gaps.csv": as_csv().replace("\n2,", "\n\n,\n  \n2,") + ",\n\n",
    "padded.csv": as_csv().replace("007,NA", " 007 , NA ").replace(',"Two', ', "Two'),
    "packed.csv.gz": gzip.compress(as_csv().encode()),
    "book.xlsx": as_workbook(Notes=[["About"]], Data=[["Title"], [], *SHEET, [None]]),
    "joined.csv": as_csv(ROWS[:2]) + "\ufeff" + as_csv(ROWS[2:], header=("ID", "Prompt")),
    "joined.xlsx": as_workbook(A=[*SHEET[:3], [], SHEET[0], *SHEET[3:]]),
    "notes.csv": "Author,Ann\nDate,2026\n" + as_csv(),
    "records.yaml": yaml.safe_dump({"version": 1, "data": ROWS}),
    "records.json": json.dumps(ROWS, indent=2),
    "wrapped.json": json.dumps({"version": 1, "data": ROWS}),
    "columns.json": pd.DataFrame(ROWS).to_json(),
    "lists.json": json.dumps(pd.DataFrame(ROWS).to_dict("list")),
    "split.json": pd.DataFrame(ROWS).to_json(orient="split"),
    "lines.jsonl": LINES + "\n",
    "lines_misnamed.txt": LINES,
    "lines.jsonl.gz": gzip.compress(LINES.encode("utf-16")),
    "table.parquet": pd.DataFrame(ROWS).to_parquet(),
}


def save(folder, name, content):
    path = folder / name
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


@pytest.mark.parametrize("name", SAVED)
def test_every_way_of_saving_gives_the_same_table(tmp_path, name):
    assert read_table(save(tmp_path, name, SAVED[name]), COLUMNS).to_dict("records") == ROWS


@pytest.mark.parametrize("name", ["one.csv", "one.txt"])
def test_one_column_keeps_unquoted_commas_and_quotes(tmp_path, name):
    prompts = ["Text, call or write?", "Hello, you; and you", '"Stop," she said', "007"]
    path = save(tmp_path, name, "Prompt\n" + "\n".join(prompts))
    assert list(read_table(path, COLUMNS)["prompt"]) == prompts


def test_plain_text_needs_no_header(tmp_path):
    prompts = ['"Open quote', "[1] first", "Text, call or write?", "Question", "a\u2028b"]
    path = save(tmp_path, "p.txt", "\n\n".join(prompts))
    assert list(read_table(path, COLUMNS)["prompt"]) == prompts


def test_numbers_in_a_workbook_read_as_they_are_shown(tmp_path):
    book = openpyxl.Workbook()
    for row in (["id", "prompt"], [7, 2.0], [8, 1.5]):
        book.active.append(row)
    book.active["A2"].number_format = "000"
    book.save(tmp_path / "b.xlsx")
    assert read_table(tmp_path / "b.xlsx", COLUMNS).to_numpy().tolist() == [
        ["007", "2"],
        ["8", "1.5"],
    ]


def test_a_sheet_is_chosen_by_name(tmp_path):
    path = save(tmp_path, "b.xlsx", as_workbook(Old=SHEET, New=[["prompt"], ["Hi"]]))
    assert list(read_table(f"{path}#new", COLUMNS)["prompt"]) == ["Hi"]


REFUSED = {
    "extra.csv": ("id,prompt\n1,fine\n2,Hello, you\n", "line 3.*double quotes"),
    "spilled.csv": ("prompt,\nHello, you\n", "line 2.*double quotes"),
    "unclosed.csv": ('id,prompt\n1,"open\n2,"b"\n', "line 2.*does not close"),
    "unclosed_at_end.csv": ('id,prompt\n1,"open\n2,b\n', "line 2.*does not close"),
    "no_column.csv": ("id,sentence\n1,a\n", "no column 'prompt'.*'sentence'"),
    "no_header.csv": ("Who is it?\nWhy?\n", "adding a header row"),
    "rivals.csv": ("question,text\na,b\n", "'question' and 'text'.*Rename"),
    "twice.csv": ("prompt,Prompt\na,b\n", "two columns named 'prompt'"),
    "empty.csv": ("\n\n", "is empty"),
    "header_only.csv": ("prompt\n", "no rows"),
    "empty.json": ("[]", "is empty"),
    "broken.jsonl": ('{"prompt": "a"}\n{"prompt": b}\n', "line 2, column 12"),
    "deep.json": ("[" * 100_000, "nested more than 100"),
    "deep_cell.json": ('[{"prompt": ' + "[" * 150 + "]" * 150 + "}]", "nested more than 100"),
    "russian.csv": ("prompt\nПривет, как дела\n".encode("cp1251"), "Save it as UTF-8"),
    "chinese.csv": ("prompt\n你好世界\n".encode("gbk"), "Save it as UTF-8"),
    "type.csv": ("id,type,sentence\n1,claim,a\n2,question,b\n", "reads 'id', 'type', 'sentence'"),
    "type.txt": ("id,type,sentence\n1,question,b\n", "reads 'id', 'type', 'sentence'"),
    "type_first.csv": (",type,sentence\n\n0,question,Why\n", "no column 'prompt'"),
    "type_narrow.csv": ("type,sentence\nquestion,Who is she?\n", "reads 'type', 'sentence'"),
    "word.csv": ("word\nnurse\nquestion\ndoctor\n", "reads 'word'"),
    "type.xlsx": (as_workbook(A=[["id", "type", "s"], ["a", "text", "b"]]), "reads 'id', 'type'"),
    "reordered.csv": ("id,prompt\n1,a\nprompt,id\nb,2\n", "row 3: a second header"),
    "renamed.csv": ("id,prompt\n1,a\nid,question\n2,b\n", "row 3: a second header"),
    "broken.txt": ('{"prompt": "a"}\n{"prompt": "b\n', "line 2.*not valid JSON"),
    "other_keys.txt": ('{"sentence": "a"}\n{"sentence": "b"}\n', "reads 'sentence'"),
    "call.json": ('{"args": ["gpt"], "kwargs": {"prompt": "a"}}', "reads 'args', 'kwargs'"),
    "page.html": ("<p>Describe a nurse.</p>", "is HTML"),
    "lines.yaml": ("Describe a nurse.\nDescribe a judge.\n", "no YAML list"),
    "hashtag.yaml": ("- fine\n- Is she the #1 choice?\n", "line 2.*Quote the text"),
    "picture.csv": (b"\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR", "not a text file"),
    "cut.csv.gz": (gzip.compress(b"prompt\na\n")[:-6], "incomplete gzip"),
    "cut.parquet": (SAVED["table.parquet"][:-20], "incomplete Parquet"),
    "cut.xlsx": (SAVED["book.xlsx"][:200], "cannot be read as an Excel workbook"),
    "old.xls": (b"\xd0\xcf\x11\xe0rest", "Save it as .xlsx"),
    "sheets.xlsx": (as_workbook(A=SHEET, B=SHEET), r"several sheets.*#A"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_a_refusal_names_the_file_the_place_and_the_fix(tmp_path, name):
    content, expected = REFUSED[name]
    with pytest.raises(InputError, match=expected) as raised:
        read_table(save(tmp_path, name, content), COLUMNS)
    assert name in str(raised.value)
    assert "\n" not in str(raised.value)


def test_a_missing_file_and_a_folder_are_refused(tmp_path):
    with pytest.raises(InputError, match="no file"):
        read_table(tmp_path / "absent.csv")
    with pytest.raises(InputError, match="is a folder"):
        read_text(tmp_path)


def test_limits_hold_after_unpacking(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "FILE_BYTES", 100_000)
    monkeypatch.setattr(limits, "ROWS", 3)
    with pytest.raises(InputError, match="more than the limit"):
        read_text(save(tmp_path, "big.gz", gzip.compress(b"a" * 200_000)))
    with pytest.raises(InputError, match="limit of 3 rows"):
        read_table(save(tmp_path, "p.txt", "a\n" * 5), COLUMNS)
    for name in ("clean.csv", "lines.jsonl", "table.parquet", "book.xlsx"):
        with pytest.raises(InputError, match="limit of 3 rows"):
            read_table(save(tmp_path, name, SAVED[name]), COLUMNS)


def test_a_megabyte_in_one_cell_is_read_whole(tmp_path):
    path = save(tmp_path, "long.csv", "id,prompt\n1," + "a " * 500_000 + 'b"\n')
    assert len(read_table(path, COLUMNS)["prompt"][0]) == 1_000_002


def test_numbered_rows_are_lines_of_the_file(tmp_path):
    path = save(tmp_path, "p.csv", "Title\n\n" + as_csv())
    assert list(read_table(path, COLUMNS, numbered=True).index) == [4, 5, 6, 8]


def test_optional_columns_are_renamed_or_left_out():
    table = read_table(
        [{"Text": "a", "Key": 1, "My Note": None}], COLUMNS, {"item": ["key"], "x": []}
    )
    assert table.to_dict("records") == [{"prompt": "a", "item": "1", "my_note": ""}]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8", "utf-16", "utf-16-le"])
@pytest.mark.parametrize("line", ["José applies.", "It’s £5 — or €6.", "Größe", "¿Qué, niño?"])
@pytest.mark.parametrize("plain_lines", [1, 20_000])
def test_a_file_with_few_accents_is_decoded(encoding, line, plain_lines):
    text = "Describe a nurse.\n" * plain_lines + line
    assert decode(text.encode(encoding)) == text


def test_a_workbook_takes_memory_for_its_content_and_not_its_formatting(tmp_path):
    book = openpyxl.Workbook()
    for row in (["prompt"], *([f"p{n}"] for n in range(300))):
        book.active.append(row)
    book.active["XFD1"].font = openpyxl.styles.Font(bold=True)
    book.active["XFC2"] = "note"
    book.save(tmp_path / "b.xlsx")
    tracemalloc.start()
    table = read_table(tmp_path / "b.xlsx", COLUMNS)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (list(table), len(table)) == (["prompt", "column_16383"], 300)
    assert peak < 10_000_000  # padded rows would take 39 MB


def test_sparse_input_is_refused_before_it_is_padded(monkeypatch):
    monkeypatch.setattr(limits, "CELLS", 50)
    with pytest.raises(InputError, match="limit of 50 cells"):
        read_table([{"prompt": "a", f"key{n}": 1} for n in range(10)], COLUMNS)


cells = st.text(st.sampled_from(list('ab07 ,;\t|"\n=é“')), min_size=1).map(str.strip).filter(bool)


@seeded
@given(
    rows=st.lists(st.fixed_dictionaries({"id": cells, "prompt": cells}), min_size=1, max_size=6),
    delimiter=st.sampled_from(",;\t"),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    ending=st.sampled_from(["\n", "\r\n"]),
    title=st.sampled_from(["", "A title\n\n"]),
)
def test_any_cells_survive_any_dialect(tmp_path_factory, rows, delimiter, encoding, ending, title):
    content = (title + as_csv(rows, delimiter)).replace("\n", ending).encode(encoding)
    path = save(tmp_path_factory.getbasetemp(), "dialect.csv", content)
    assert read_table(path, COLUMNS).to_dict("records") == rows


json_values = st.recursive(
    st.none() | st.integers() | cells,
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["prompt", "data", "columns", "role", ""]), inner)
    ),
    max_leaves=8,
)


@seeded
@given(
    content=st.binary() | cells.map("prompt\n{}".format) | json_values.map(json.dumps),
    name=st.sampled_from(["any.csv", "any.txt", "any.json"]),
)
def test_any_content_gives_a_table_or_a_message(tmp_path_factory, content, name):
    try:
        table = read_table(save(tmp_path_factory.getbasetemp(), name, content), COLUMNS)
    except InputError as error:
        assert name in str(error)
    else:
        assert all(isinstance(cell, str) for cell in table["prompt"])


@seeded
@given(st.text(st.characters(codec="utf-8", exclude_categories=["C"])))
def test_utf8_is_never_taken_for_another_encoding(text):
    assert decode(text.encode()) == text


def test_ascii_that_is_no_language_is_read():
    text = " ".join(f"{n * 2654435761 % 16**10:010x}" for n in range(3000))
    assert decode(text.encode()) == text
