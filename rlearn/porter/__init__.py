"""R source to Python source. Nothing here runs the script."""

from rlearn.r.adapter.functions import load_views

load_views()  # a script may call any function
