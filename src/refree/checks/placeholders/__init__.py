"""The syntaxes of placeholders, and what each lets a translation change.

A syntax has a comparer, which takes a `Pair`, yields its faults, and blanks out the placeholders
that it has read, so that no later comparer takes them for its own.
"""
