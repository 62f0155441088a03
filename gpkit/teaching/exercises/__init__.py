"""The checks behind the exercises: `checker`, then one file per lesson."""
