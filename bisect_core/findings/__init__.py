"""What the stages find, as data. `telling` puts it into words.

A finished hunt saves these classes by their names and fields, so they are a part of the saved format.
"""
