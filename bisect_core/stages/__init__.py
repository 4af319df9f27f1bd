"""The steps of a hunt, up to its first answer. Each reads the log, and returns findings or asks for a probe.

A stage is written as if the evidence were all there. Where some is missing it raises `Pending`. The loop
runs that probe, and the stages start again from the top. They reach the same point by the same log, which
is also all that resuming takes.
"""
