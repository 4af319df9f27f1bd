"""The page on which a hunt is set up."""
