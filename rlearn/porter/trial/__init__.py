"""Trial runs, which settle how much of a port can be plain Python, in a process that changes no file."""
