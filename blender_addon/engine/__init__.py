"""The engine as the add-on meets it: setting it up, running its process and sending it jobs."""
