"""What the installer, the workers and the preparation of a hunt have to say, short of an error."""
