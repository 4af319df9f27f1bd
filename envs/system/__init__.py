"""Files, locks, threads and processes."""
