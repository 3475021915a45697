"""R's values, operators and pure functions, and its matching of arguments: for formulas, `aes` and ports."""
