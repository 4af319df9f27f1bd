"""From a command line to a request, and back."""
