"""The stages after the first answer. Each adds findings to the story of the step."""
