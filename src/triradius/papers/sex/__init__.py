"""Sex from a print: the published CNN-SVM, its softmax baseline, and the `sex` recipe."""
