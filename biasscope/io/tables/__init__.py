"""The one reader for files as people save them, and a writer that is safe for spreadsheets."""

from biasscope.io.tables.prompts import read_prompts
from biasscope.io.tables.reader import Source, is_marked_private, read_table
from biasscope.io.tables.sampling import sample_items
from biasscope.io.tables.settings import read_settings
from biasscope.io.tables.text import decode, read_text
from biasscope.io.tables.written import read_written_csv, write_csv

__all__ = [
    "Source",
    "decode",
    "is_marked_private",
    "read_prompts",
    "read_settings",
    "read_table",
    "read_text",
    "read_written_csv",
    "sample_items",
    "write_csv",
]
