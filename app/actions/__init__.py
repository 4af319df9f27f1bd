"""What the terminal and the window can both do with a hunt or with this machine."""
