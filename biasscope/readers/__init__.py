"""From replies to readings. docs/readers.md describes the readers."""
