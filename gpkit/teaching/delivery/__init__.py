"""Getting the course to a learner: in JupyterLab, or as web pages."""
