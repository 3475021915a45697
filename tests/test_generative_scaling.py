"""qda's scaling is MASS's, signs included."""

import numpy as np

import rlearn as rl


def test_qda_scaling():
    scaling = rl.qda("Species ~ .", rl.data("iris")).scaling
    np.testing.assert_allclose(scaling[0, :, 0], [-2.836962, -3.145110, -0.8878372, -0.4637981], atol=1e-6)
    np.testing.assert_allclose(scaling[:, :, 1].diagonal(), [-1.937342, -3.746750, -3.389213, -9.3404922], atol=1e-6)
    assert not np.tril(scaling[:, :, 2], -1).any()
