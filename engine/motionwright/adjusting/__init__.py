"""A director's notes on a take that exists: faster, bigger, lower, mirrored, or another one like it.

adjustment                    what is asked for
sides, size, posture, feet    the changes to the poses
timing                        the changes to the timing
adjust                        all of them in order, and the finish
source                        the goals and the ground that a changed take stays on
departures, similar           other takes like this one, from the text model
"""
