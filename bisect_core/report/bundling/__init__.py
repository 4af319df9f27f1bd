"""The files that go with an issue, so that a maintainer can reproduce it."""
