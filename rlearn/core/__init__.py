"""What every model shares: how a method is declared and run, the base classes, and the shapes of predictions."""
