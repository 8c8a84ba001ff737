"""Wang, Han, Wu and Guo: block orientations, a stacked sparse autoencoder and softmax regression."""
