"""Images as rows of a frame: reading, features, segments and pictures.

Parameters
----------
images : DataFrame, array or path
    A table with a column for each pixel, as `read_images` gives; or an array of images, or one
    image's file.

References
----------
Szeliski (2022), Computer Vision: Algorithms and Applications, 2nd edition.
"""
