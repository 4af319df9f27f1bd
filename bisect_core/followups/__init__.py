"""The stages after the first answer. Each adds to the story of the step."""
