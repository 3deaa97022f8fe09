"""What can be trained. A task gives the one trainer a network, batches, a loss and a way to save."""
