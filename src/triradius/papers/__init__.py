"""The three published methods, each with its features, network and recipe in one folder.

Nothing is imported here or in their `__init__` files: classifying loads their features without PyTorch.
"""
