"""Label tables, the SD4 and SOCOFing layouts, and folds."""
