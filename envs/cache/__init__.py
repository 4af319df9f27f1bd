"""What is kept from one hunt to the next."""
