"""Tells tests, pastes and notebooks from plain scripts, and says what running each of them takes."""
