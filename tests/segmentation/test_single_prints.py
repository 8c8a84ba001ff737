import numpy as np
import pytest

from triradius.reading import read_print
from triradius.segmentation import segment


@pytest.mark.parametrize("name", ["f0093_09", "f0291_03"])
def test_a_rolled_print_that_arches_in_several_places_stays_whole_on_a_page(data, name):
    pixels = read_print(data / f"sd4-rolled/{name}.wsq").pixels
    page = read_print(np.pad(pixels, ((90, 1100), (830, 60)), constant_values=245))
    assert segment(page) == [page]
