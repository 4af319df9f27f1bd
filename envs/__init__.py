"""Acts: indexes, interpreters, installs, the cache of environments and running a process."""
