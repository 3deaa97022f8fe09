"""The neural networks, their files and the devices that run them."""
