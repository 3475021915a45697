"""Each module has `SAMPLE`, how many of its cases the tests keep, and `case(random)`, which draws one."""
