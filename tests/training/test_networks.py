import pytest
import torch

from triradius.training.augmentation import mirrored
from triradius.training.default.networks import Classifier, Locator, PatternNetwork
from triradius.training.fitting import repeatable


def test_a_mirrored_view_swaps_the_loops_and_keeps_the_other_classes():
    with repeatable(0), torch.no_grad():
        network, seen = PatternNetwork(Locator(), Classifier()).eval(), 100 * torch.randn(3, 2, 40, 40)
        logits, opposite = network.logits(seen), network.logits(mirrored(seen))
    assert torch.allclose(opposite, logits[:, [0, 1, 3, 2, 4, 5]], atol=1e-5)
    assert not torch.allclose(opposite, logits, atol=1e-4)


@pytest.mark.parametrize(("lead", "likeness", "again"), [(6, 6, False), (2, 6, True), (6, 2, True)])
def test_only_a_view_that_leaves_doubt_is_seen_again_in_a_mirror(lead, likeness, again):
    network = PatternNetwork(Locator(), Classifier())
    network.classifier.forward = lambda views: views[:, 0, 0, :6]
    seen = torch.zeros(2, 2, 40, 40)
    seen[:, 0, 0, :6] = torch.tensor([[0.0, 0, 0, 0, 9, 9], [0, 0, lead, 0, 0, likeness]])
    # The mirror images are blank there, so a second look halves the answer.
    assert torch.equal(network.logits(seen), seen[:, 0, 0, :6] / torch.tensor([[1], [1 + again]]))
