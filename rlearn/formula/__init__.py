"""From a formula and data to a design matrix, in four steps.

`terms` expands the formula, `evaluate` computes its variables, `frame` keeps the usable rows and learns the
`blueprint`, and `design` fills the matrix. New data pass through the same blueprint.
"""
