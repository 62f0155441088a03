"""A model as plain data, in a form that does not change when the code does. See docs/saved-model.md."""
