"""The way through a set or over a route's steps: round obstacles, up and down stairs, onto a seat and off it."""
