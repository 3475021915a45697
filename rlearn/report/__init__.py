"""R's printing: number formats, vector and matrix layouts, coefficient tables, and the `Report` base class."""
