"""Setting up the engine: checking the computer, fetching and installing the libraries, and removing them."""
