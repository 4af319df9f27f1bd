"""What the window asks of a hunt, and the order in which that is done."""
