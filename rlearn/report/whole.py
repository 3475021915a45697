"""A frame of text that is meant to be read, so pandas must not cut it short."""

import textwrap

import pandas as pd


class WholeFrame(pd.DataFrame):
    """Prints every row in full, with the last column wrapped below the others. Its parts are plain frames."""

    def __repr__(self) -> str:
        indent = " " * (max((len(str(label)) for label in self.index), default=0) + 2)
        lines = []
        for label, *cells in self.astype(str).itertuples():
            lines.append(str(label).ljust(len(indent)) + ": ".join(cells[:-1]))
            lines += textwrap.wrap("".join(cells[-1:]), 80, initial_indent=indent, subsequent_indent=indent)
        return "\n".join(lines)

    def _repr_html_(self) -> str:
        return self.to_html()
