import pytest

from biasscope.core import InputError
from biasscope.io.tables import read_settings


def read(tmp_path, content):
    path = tmp_path / "s.yaml"
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return read_settings(path)


@pytest.mark.parametrize(
    "content",
    [
        "languages: [no, en]\nid: 007\nrate: 1.10\non: true\nnone:\ntopic: é😀",
        "---\r\nlanguages:\r\n- no\r\n- en\r\nid: '007'\r\nrate: 1.10\r\non: true\r\nnone:\r\n"
        "topic: é😀".encode("utf-16"),
        '{\n\t"languages": ["no", "en"], "id": "007", "rate": 1.10, "on": true, "none": null,\n'
        '\t"topic": "\\u00e9\\ud83d\\ude00"}',
    ],
)
def test_scalars_stay_text(tmp_path, content):
    assert read(tmp_path, content) == {
        "languages": ["no", "en"],
        "id": "007",
        "rate": "1.10",
        "on": "true",
        "none": None,
        "topic": "é😀",
    }


@pytest.mark.parametrize("content", ["```yaml\na:\n  b: c\n```\n", "a:\n\xa0\xa0b:\xa0c"])
def test_settings_pasted_from_a_page(tmp_path, content):
    assert read(tmp_path, content) == {"a": {"b": "c"}}


def test_comments_alone_are_no_settings(tmp_path):
    assert read(tmp_path, "# later\n") == {}


def test_merged_mappings_are_expanded(tmp_path):
    assert read(tmp_path, "a: &a {x: 1, y: 2}\nb: {<<: *a, y: 3}")["b"] == {"x": "1", "y": "3"}


ALIASES = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(12))


@pytest.mark.parametrize(
    "content, expected",
    [
        ("limit: 1\nlimit: 2", "line 2: 'limit' is given twice"),
        ('{"limit": 1, "limit": 2}', "'limit' is given twice"),
        ("a:\n\t- b", "line 2.*spaces"),
        ("- a\n- b", "names with values"),
        ("a: 1\n---\na: 2", "several documents"),
        ("a: &a [*a]", "nested more than"),
        ("a: " + "[" * 500 + "]" * 500, "nested more than"),
        (ALIASES, "limit of 200,000 values"),
    ],
    ids=lambda value: value[:12],
)
def test_bad_settings_are_refused(tmp_path, content, expected):
    with pytest.raises(InputError, match=expected):
        read(tmp_path, content)
