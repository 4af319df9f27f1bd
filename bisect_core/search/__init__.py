"""The statistics of the search: where the step is likely to be, and where to look next."""
