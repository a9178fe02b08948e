"""Files and arrays to runs, and runs to PNG."""
