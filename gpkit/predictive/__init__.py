"""What a fitted model predicts with. Nothing here knows how it was found, so a saved model outlives `fit`."""
