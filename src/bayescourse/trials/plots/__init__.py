"""Figures for a meta-analysis. Each takes ``ax=`` and returns the axes it drew on.

`forest` (with its `_rows`), `sensitivity`, `scatter` and `parameters` draw them, using:

- `_effects`, the figures to draw, taken from trials and results;
- `_axis`, the log axis of odds ratios, and the points and intervals on it;
- `_text`, legends and cautions, and the room that they take;
- `_table`, the rows of text and intervals in a forest or sensitivity plot.
"""
