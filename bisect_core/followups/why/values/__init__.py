"""The first value of the script that differs between the two sides."""
