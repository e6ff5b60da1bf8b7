"""From files, as people save them, to checked tables.

`files` turns a file into rows of `cells`, `header` finds the columns' names, and
`source` makes a `table` of them, in which `numbers` reads the figures. `counts`,
`guesses` and `trials` are the readers; `arms` and `totals` recognise a trial's two
arms, and rows that sum up others.
"""
