"""The page of one hunt."""
