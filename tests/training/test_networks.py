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
