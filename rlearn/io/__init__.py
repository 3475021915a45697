"""Reading and writing users' files.

Parameters
----------
file : path or open file
    The file to read.
keep_rows
    Whether to keep rows of units, footnotes and totals, which are otherwise left out with a
    warning.
skip
    The number of rows to pass over at the top. By default the start of the table is found.
dec
    The decimal mark, "." or ",". If None, it is found from the file.
check_names
    Whether to make the columns' names fit for a formula, as R does: "weight (kg)" becomes
    "weight..kg.".
strings_as_factors
    Whether columns of text become categorical.
date_format
    How dates are written, such as "%d/%m/%Y". By default it is found from the cells, and "" leaves
    them be.
encoding
    The encoding of the text, such as "latin-1". By default it is found from the file.

References
----------
R Core Team, R Data Import/Export.
"""
