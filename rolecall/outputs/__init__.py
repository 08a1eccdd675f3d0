"""Output directories: table schemas, reading, writing and export."""
