"""Lists the candidates, with one module for each kind of hunt."""
