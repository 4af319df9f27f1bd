"""Scripts that are run piece by piece: notebooks, and pastes from a prompt."""
