"""A run's own view of the user's folder and home, so that runs share nothing and leave nothing behind."""
