"""Sizes past which an input is refused. docs/files.md states them."""

FILE_BYTES = 1024**3  # after unpacking
ROWS = 5_000_000
PROMPT_CHARACTERS = 2_000_000
NESTING = 100
SETTINGS_BYTES = 5 * 1024**2
SETTINGS_VALUES = 200_000  # after YAML aliases are expanded
ROWS_ABOVE_HEADER = 50
