"""The constraint convolutional autoencoder (CCAE), whose codes `triradius.clustering` groups."""
