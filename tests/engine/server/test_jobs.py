from importlib import import_module

from motionwright import wire
from motionwright.server.jobs import MODULES, find_job
from motionwright.wire.job import Job


def test_the_server_has_exactly_the_jobs_that_the_wire_declares_for_it():
    topics = [getattr(wire, name) for name in wire.__all__ if name != "hidden_blender"]
    declared = {value for topic in topics for value in vars(topic).values() if isinstance(value, Job)}
    declared -= {wire.game_export.WRITE_IN_BLENDER, wire.game_export.SKINS_OF_A_FILE}  # The hidden Blender's.
    served = [
        job for module in MODULES for job in import_module(f"motionwright.server.jobs.{module}").JOBS.values()
    ]
    assert {job.declared for job in served} == declared
    assert all(find_job(job.name).declared is job for job in declared)
