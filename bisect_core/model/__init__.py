"""The nouns of a hunt, as plain data that can be saved or sent to another machine."""
