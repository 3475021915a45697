"""R source to Python source. Nothing here runs the script."""
