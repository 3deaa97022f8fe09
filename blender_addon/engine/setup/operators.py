"""The buttons that set up the engine and remove it."""

from pathlib import Path

import bpy

from ...buttons import Button
from ...registration import Part
from .. import status, storage
from ..job_operator import was_clicked
from ..jobs import Job, Steps, running
from ..settings import preferences, wheels_folder
from . import housekeeping, languages
from .installer import install

_BUSY = "Wait for the running job, or cancel it."


def _set_up() -> Steps:
    notes = yield from install(preferences().device, wheels_folder())
    status.restart()
    status.shown.notes = notes
    return " ".join(["The engine is set up.", *notes])


def _remove(home: Path) -> Steps:
    status.restart()  # Windows deletes no library that a process has loaded.
    yield from housekeeping.remove(home)
    return "The engine's libraries are removed."


def _download_languages() -> Steps:
    yield from languages.install()
    status.restart()
    return "Prompts in other languages are now understood."


def _finished(job: Job) -> None:
    status.show_error(job.error)
    if job.outcome:
        status.warm_up()


class _LongButton(Button):
    """Its job may take minutes and touches no scene, so it is not modal: no stray Esc or undo ends it."""

    bl_options = set[str]()
    needs_character = False

    def run(self, steps: Steps) -> set[str]:
        """The operator's result. From a script it blocks."""
        job = Job(steps, self.bl_label, uses_scene=False)
        status.show_error(None)
        if was_clicked(self):
            job.in_background(_finished)
            return {"FINISHED"}
        job.wait()
        if job.error:
            self.report({"ERROR"}, job.error)
        elif job.outcome:
            self.report({"INFO"}, job.outcome)
        return {"FINISHED"} if job.outcome else {"CANCELLED"}


class SetUp(_LongButton):
    """Install PyTorch in a private folder, once. Blender's own Python is left as it is"""

    bl_idname = "motionwright.set_up"
    bl_label = "Set up engine"

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str | None:
        wheels = wheels_folder()
        if running:
            return _BUSY
        if wheels and not any(wheels.glob("*.whl")):
            return f"There are no wheels in {wheels}. Choose another folder, or clear the field to download."
        if wheels or bpy.app.online_access:
            return None
        if bpy.app.online_access_override:
            return "Start Blender without --offline-mode, or choose a folder of wheels."
        return "Allow Online Access in Preferences > System > Network, or choose a folder of wheels."

    def execute(self, context: bpy.types.Context) -> set[str]:
        return self.run(_set_up())


class RemoveEngine(_LongButton):
    """Delete the libraries that set-up installed. Every Blender that uses them will ask to be set up again"""

    bl_idname = "motionwright.remove_engine"
    bl_label = "Remove engine"

    folder: bpy.props.StringProperty(
        name="Folder",
        description="The name of the folder to delete, such as py311. Empty for this Blender's",
        options={"SKIP_SAVE"},
    )

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str | None:
        return _BUSY if running else None

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        return context.window_manager.invoke_confirm(self, event)

    def execute(self, context: bpy.types.Context) -> set[str]:
        homes = {home.name: home for home in storage.homes_in(storage.root())}
        home = homes.get(self.folder or storage.home().name)
        if not home:
            self.report({"ERROR"}, f"There is no such engine in {storage.root()}.")
            return {"CANCELLED"}
        return self.run(_remove(home))


class DownloadLanguages(_LongButton):
    """Understand prompts in about fifty languages. This downloads 0.5 GB once, from Hugging Face"""

    bl_idname = "motionwright.download_languages"
    bl_label = "Download Other Languages"

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str | None:
        if running:
            return _BUSY
        return None if bpy.app.online_access else "Allow Online Access in Preferences > System > Network."

    def execute(self, context: bpy.types.Context) -> set[str]:
        return self.run(_download_languages())


class RemoveLanguages(Button):
    """Delete the download for other languages"""

    bl_idname = "motionwright.remove_languages"
    bl_label = "Remove Other Languages"
    bl_options = set[str]()
    needs_character = False

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str | None:
        return _BUSY if running else None

    def act(self, context: bpy.types.Context) -> None:
        status.restart()  # Windows deletes no file that a process has mapped.
        languages.remove()


PART = Part(
    [SetUp, RemoveEngine, DownloadLanguages, RemoveLanguages],
    on_registration=[housekeeping.adopt_former_homes],
)
