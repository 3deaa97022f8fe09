"""Planting: each foot's path is planned around its contacts and pins, and the legs are bent to it last."""
