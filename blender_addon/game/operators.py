"""The buttons of the Game Set panel."""

from contextlib import ExitStack
from pathlib import Path

import bpy
from bpy.props import BoolProperty, IntProperty, StringProperty

from ..batch.copies import Copies
from ..batch.move_sources import Moves
from ..batch.operators import BatchOperator
from ..batch.sources import Source
from ..buttons import Button
from ..directing.settings import sampling_options
from ..engine.bundle import wire
from ..engine.job_operator import JobOperator
from ..engine.jobs import Steps, Work, ask
from ..errors import UserError
from ..stored_settings import MAX_SEED, borrowed, chosen
from .moves import MoveRow, seed_property, speed_property

_NO_MOVES = "The set has no moves. Add one, and type its prompt."
_PLAIN_IDLE = "idle"


class AddMove(Button):
    """Add a move to the game set, below the chosen one"""

    bl_idname = "motionwright.add_move"
    bl_label = "Add Move"
    needs_character = False
    __annotations__ = borrowed(MoveRow, *MoveRow.__annotations__)

    def act(self, context: bpy.types.Context) -> None:
        settings = context.scene.motionwright_move_set
        settings.stamp()
        place = settings.index + 1 if settings.chosen else len(settings.moves)
        row = settings.moves.add()
        for name in filter(self.was_given, MoveRow.__annotations__):
            setattr(row, name, getattr(self, name))
        settings.moves.move(len(settings.moves) - 1, place)
        settings.index = place


class _ChosenMoveButton(Button):
    needs_character = False

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str | None:
        return None if context.scene.motionwright_move_set.chosen else "Choose a move of the set."


class RemoveMove(_ChosenMoveButton):
    """Take the chosen move out of the set. Its actions stay"""

    bl_idname = "motionwright.remove_move"
    bl_label = "Remove Move"

    def act(self, context: bpy.types.Context) -> None:
        settings = context.scene.motionwright_move_set
        settings.moves.remove(settings.index)
        settings.index = min(settings.index, len(settings.moves) - 1)


class ShiftMove(_ChosenMoveButton):
    """Put the chosen move higher or lower. A move starts from the nearest idle above it"""

    bl_idname = "motionwright.shift_move"
    bl_label = "Shift Move"

    step: IntProperty(name="Step", description="How many places down", default=1)

    def act(self, context: bpy.types.Context) -> None:
        settings = context.scene.motionwright_move_set
        place = min(max(settings.index + self.step, 0), len(settings.moves) - 1)
        settings.moves.move(settings.index, place)
        settings.index = place


def _sources_of(rows: list[MoveRow], labels: list[str]) -> list[Source]:
    scene = bpy.context.scene
    sampling = sampling_options(chosen(scene.motionwright_shot))
    moves = Moves([row.to_message(scene.unit_settings.scale_length) for row in rows], sampling)
    return [moves.source(index) for index, row in enumerate(rows) if row.label in labels]


class MakeSet(BatchOperator):
    """Make the set's clips for the character. They replace those made before, except any that you changed"""

    bl_idname = "motionwright.make_move_set"
    bl_label = "Make Set"
    makes_a_set = True

    move: StringProperty(
        name="Only", description="The name of the one move to make. Left empty, all", options={"SKIP_SAVE"}
    )

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        if not self.move:
            return super().invoke(context, event)
        # One move is made at a click, with none of what Blender remembers from the last whole set.
        for name in ("export", "all_selected", "nla"):
            if not self.properties.is_property_set(name, ghost=False):
                self.properties.property_unset(name)
        return self.execute(context)

    def draw(self, context: bpy.types.Context) -> None:
        self.columns()
        self.draw_output(context)

    def sources(self, copies: Copies, cleanup: ExitStack) -> Work[list[Source]]:
        rows = bpy.context.scene.motionwright_move_set.typed_moves()
        labels = [row.label for row in rows]
        if not rows:
            raise UserError(_NO_MOVES)
        if self.move and self.move not in labels:
            raise UserError(f"The set has no move called {self.move!r}.")
        yield None
        return _sources_of(rows, [self.move] if self.move else labels)


class Locomotion(BatchOperator):
    """Make a gait in eight directions, with its idle, starts, stops and turns, and keep it in the set"""

    bl_idname = "motionwright.locomotion"
    bl_label = "Locomotion Set"
    makes_a_set = True

    prompt: StringProperty(
        name="Gait", description='Such as "jog", "sneak" or "walk with a rifle"', default="walk"
    )
    speed: speed_property()
    seed: seed_property()
    idle: StringProperty(
        name="Idle",
        description="How the character stands. Left empty, as the set's last idle, or else at ease",
    )
    joins: BoolProperty(name="With Joins", description="Also the idle, starts, stops and turns", default=True)

    def draw(self, context: bpy.types.Context) -> None:
        layout = self.columns()
        for name in ("prompt", "speed", "seed", "idle", "joins"):
            layout.prop(self, name)
        self.draw_output(context)

    def sources(self, copies: Copies, cleanup: ExitStack) -> Work[list[Source]]:
        settings = bpy.context.scene.motionwright_move_set
        gait = self.prompt.strip()
        if not gait:
            raise UserError('Type a gait, such as "jog".')
        idle = self.idle.strip() or settings.idle_above(gait) or _PLAIN_IDLE
        wanted = {idle: "idle", gait: "gait"} if self.joins else {gait: "gait"}
        kinds = {row.label: row.kind for row in settings.typed_moves()}
        if gait == idle or any(kinds.get(label, kind) != kind for label, kind in wanted.items()):
            raise UserError(
                f'The set cannot have both the gait "{gait}" and the idle "{idle}". Rename the move that has that name.'
            )
        yield None

        for label, kind in wanted.items():
            if label not in kinds:
                row = settings.moves.add()
                row.prompt = label
                row.kind = kind
        if self.joins and settings.idle_above(gait) != idle:
            is_above = settings.place_of(gait) < settings.place_of(idle)
            settings.moves.move(settings.place_of(gait), settings.place_of(idle) + (0 if is_above else 1))
        settings.index = settings.place_of(gait)
        settings.chosen.speed = self.speed
        settings.chosen.seed = self.seed
        settings.chosen.joins = self.joins
        return _sources_of(settings.typed_moves(), list(wanted))


class _SetFileOperator(JobOperator):
    needs_character = False

    filepath: StringProperty(subtype="FILE_PATH")
    filter_glob: StringProperty(default="*.json", options={"HIDDEN"})

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        self.filepath = self.filepath or "moves.json"
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def path(self) -> str:
        if not self.filepath:
            raise UserError("Choose a file for the set.")
        return str(Path(bpy.path.abspath(self.filepath)).absolute())


class SaveSet(_SetFileOperator):
    """Save the list of moves as a file, for another .blend or for the command line"""

    bl_idname = "motionwright.save_move_set"
    bl_label = "Save Set"

    overwrite: BoolProperty(name="Overwrite", description="Replace a file that exists", options={"SKIP_SAVE"})

    def steps(self, context: bpy.types.Context) -> Steps:
        moves = [row.to_message() for row in context.scene.motionwright_move_set.typed_moves()]
        if not moves:
            raise UserError(_NO_MOVES)
        path = self.path()
        yield from ask(
            wire.game.SAVE, wire.game.SaveRequest(path=path, moves=moves, overwrite=self.overwrite)
        )
        return f"Saved the set as {path}."


class OpenSet(_SetFileOperator):
    """Add the moves of a saved set to this one. Those with the same name are replaced"""

    bl_idname = "motionwright.open_move_set"
    bl_label = "Open Set"

    def steps(self, context: bpy.types.Context) -> Steps:
        context.scene.motionwright_move_set.stamp()
        reply = yield from ask(wire.game.OPEN, wire.game.OpenRequest(path=self.path()))
        if any(move["seed"] > MAX_SEED for move in reply["moves"]):
            raise UserError(f"The set has a seed over {MAX_SEED}, which is the largest that Blender stores.")
        rows = bpy.context.scene.motionwright_move_set.moves
        places = {row.label: index for index, row in enumerate(rows)}
        for move in reply["moves"]:
            place = places.get(move["name"].strip() or move["prompt"].strip())
            (rows.add() if place is None else rows[place]).fill_from(move)
        return f"Read {len(reply['moves'])} moves."
