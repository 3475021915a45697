"""Images as rows of a frame: reading, features, segments and pictures."""
