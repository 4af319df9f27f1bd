"""The tabs on the page of a hunt."""
