"""Actions that animators ask for and no take shows, each a row of data over recorded material."""
