"""What the terminal shows: progress and results."""
