"""Makes the user's own project importable in a tested environment, as an editable install would."""
