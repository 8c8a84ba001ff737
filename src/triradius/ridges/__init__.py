"""Ridge geometry: arrays in, arrays out.

The conventions of the whole project are stated here:

- Images are indexed (row, column). A point is (x, y) in pixels, x to the right and y down, with
  (0, 0) at the centre of the top left pixel.
- An angle is in radians from +x towards +y, so clockwise on the screen.
- A ridge has an orientation θ but no sign, so fields hold the doubled angle, (cos 2θ, sin 2θ).
- Lengths without another unit are pixels at 500 ppi (`STANDARD_PPI`). Orientation is measured on
  the image resampled to 250 ppi (`WORKING_PPI`), where ridges are about five pixels apart.
"""
