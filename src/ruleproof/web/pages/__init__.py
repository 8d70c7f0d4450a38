"""A file for each page. A form is posted, changes the workspace, and leads back to its page."""
