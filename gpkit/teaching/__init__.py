"""What the lessons stand on: live figures, exercise checks, and the commands that deliver the course.

Notebooks import the modules at this level by name. Learners hold edited copies, so these never move.
"""
