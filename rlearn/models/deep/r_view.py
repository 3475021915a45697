"""R's packages have no functions that mean the same as these methods, so a port is offered none."""
