"""Products with the sparse table that crosses the leading groups with everything else.

Each group meets few of the other effects, so these loops visit only the pairs of entries that a group has. The table
comes as the `starts`, `places` and `values` of its rows, and has as many rows for each group as the group has effects.
"""

from typing import Any

from rlearn.kernels import kernel


@kernel
def subtract_pairs(starts: Any, places: Any, values: Any, gains: Any, out: Any) -> None:
    """Take `table.T @ gains @ table` off `out`, with the groups' gains laid along a diagonal."""
    width = gains.shape[1]
    for row in range(len(starts) - 1):
        group = row // width
        for effect in range(width):
            other = group * width + effect
            own = slice(starts[other], starts[other + 1])
            other_places, other_values = places[own], values[own]
            for i in range(starts[row], starts[row + 1]):
                scale, target = gains[group, row % width, effect] * values[i], out[places[i]]
                for j in range(len(other_places)):
                    target[other_places[j]] -= scale * other_values[j]


@kernel
def add_sandwiches(starts: Any, places: Any, values: Any, filling: Any, out: Any) -> None:
    """Add each group's diagonal block of `table @ filling @ table.T` to `out`."""
    width = out.shape[1]
    for row in range(len(starts) - 1):
        group = row // width
        for effect in range(width):
            other = group * width + effect
            own = slice(starts[other], starts[other + 1])
            other_places, other_values = places[own], values[own]
            for i in range(starts[row], starts[row + 1]):
                total, source = 0.0, filling[places[i]]
                for j in range(len(other_places)):
                    total += source[other_places[j]] * other_values[j]
                out[group, row % width, effect] += values[i] * total
