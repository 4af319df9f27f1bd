"""The steps of a hunt. Each reads the log, and returns its finding or asks for a probe."""
