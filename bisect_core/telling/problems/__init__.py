"""The errors that the user can put right, each in one line."""
