"""Values as text on the console."""
