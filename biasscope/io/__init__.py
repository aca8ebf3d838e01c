"""Files, keys and progress: what every layer reads and writes through."""
