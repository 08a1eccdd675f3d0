"""The phrase, name and count of text arguments."""
