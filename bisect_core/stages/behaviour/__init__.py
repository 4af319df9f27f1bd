"""The hunt for a change in what the script does: a failure, or other output."""
