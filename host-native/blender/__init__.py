"""Open Scenekeep level and Send back, in the File menu and in the 3D view's sidebar."""

import textwrap
from pathlib import Path

import bpy
from bpy.props import StringProperty
from bpy_extras.io_utils import ImportHelper

from . import trip
from .program import Result

LINES_SHOWN = 30
SCENE_PROPERTIES = {
    "scenekeep_level": StringProperty(name="Level", description="The level that this scene is sent back to", subtype="FILE_PATH"),
    "scenekeep_session": StringProperty(description="Tells this scene from any other that was opened from the level"),
    "scenekeep_report": StringProperty(description="What came of opening or sending it last"),
}


class Preferences(bpy.types.AddonPreferences):
    bl_idname = __package__

    program: StringProperty(  # type: ignore[valid-type]
        name="Program",
        description="The path of the scenekeep program, or only its name if it is on the PATH",
        default="scenekeep",
        subtype="FILE_PATH",
    )

    def draw(self, _context: bpy.types.Context) -> None:
        self.layout.prop(self, "program")


def program(context: bpy.types.Context) -> str:
    return str(bpy.path.abspath(context.preferences.addons[__package__].preferences.program))


def draw_report(layout: bpy.types.UILayout, report: str, width: int) -> None:
    lines = [line for paragraph in report.splitlines() for line in textwrap.wrap(paragraph, width, subsequent_indent="    ")]
    column = layout.column(align=True)
    for line in lines[:LINES_SHOWN]:
        column.label(text=line, translate=False)
    if lines[LINES_SHOWN:]:
        column.label(text="The rest is in the Info editor.")


def show(operator: bpy.types.Operator, context: bpy.types.Context, result: Result, done: str, failed: str) -> set[str]:
    """Shows the result in a pop-up, the panel and the Info editor, and returns the operator's status."""
    headline = failed if result.errors else done
    report = "\n".join([*result.errors, *result.warnings, *result.changes])
    context.scene.scenekeep_report = f"{headline}\n{report}".strip()
    if result.errors:
        # Blender has a pop-up of its own for errors.
        operator.report({"ERROR"}, context.scene.scenekeep_report)
        return {"CANCELLED"}
    operator.report({"WARNING" if result.warnings else "INFO"}, context.scene.scenekeep_report)
    if report and not bpy.app.background:
        icon = "ERROR" if result.warnings else "CHECKMARK"
        context.window_manager.popup_menu(lambda menu, _: draw_report(menu.layout, report, 110), title=headline, icon=icon)
    return {"FINISHED"}


class OpenLevel(bpy.types.Operator, ImportHelper):
    """Open a world or a prefab in a new scene"""

    bl_idname = "scenekeep.open_level"
    bl_label = "Open Scenekeep level"
    bl_options = {"UNDO"}

    filter_glob: StringProperty(default="*.world;*.prefab", options={"HIDDEN"})  # type: ignore[valid-type]

    def execute(self, context: bpy.types.Context) -> set[str]:
        level = Path(bpy.path.abspath(self.filepath)).absolute()
        result = trip.open_level(context, program(context), level)
        return show(self, context, result, f"Opened {level.name}.", f"{level.name} was not opened.")


class SendBack(bpy.types.Operator):
    """Merge this scene's edits into the level that it was opened from"""

    bl_idname = "scenekeep.send_back"
    bl_label = "Send back"

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        cls.poll_message_set("This scene was not opened from a Scenekeep level")
        return bool(context.scene.scenekeep_session)

    def execute(self, context: bpy.types.Context) -> set[str]:
        level = Path(bpy.path.abspath(context.scene.scenekeep_level)).absolute()
        result = trip.send_back(context, program(context), level)
        done = f"Saved {level.name}." if result.changes else f"Nothing changed in {level.name}."
        return show(self, context, result, done, f"Nothing was sent. {level.name} and this scene are as they were.")


class Sidebar(bpy.types.Panel):
    bl_idname = "SCENEKEEP_PT_sidebar"
    bl_label = bl_category = "Scenekeep"
    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"

    def draw(self, context: bpy.types.Context) -> None:
        self.layout.operator(OpenLevel.bl_idname, icon="FILE_FOLDER")
        self.layout.operator(SendBack.bl_idname, icon="EXPORT")
        if context.scene.scenekeep_session:
            self.layout.prop(context.scene, "scenekeep_level")
        draw_report(self.layout, context.scene.scenekeep_report, 40)


def draw_menu(menu: bpy.types.Menu, _context: bpy.types.Context) -> None:
    menu.layout.separator()
    menu.layout.operator_context = "INVOKE_DEFAULT"
    menu.layout.operator(OpenLevel.bl_idname)
    menu.layout.operator(SendBack.bl_idname)


CLASSES = (Preferences, OpenLevel, SendBack, Sidebar)


def register() -> None:
    for cls in CLASSES:
        bpy.utils.register_class(cls)
    for name, definition in SCENE_PROPERTIES.items():
        setattr(bpy.types.Scene, name, definition)
    bpy.types.TOPBAR_MT_file.append(draw_menu)


def unregister() -> None:
    bpy.types.TOPBAR_MT_file.remove(draw_menu)
    for name in SCENE_PROPERTIES:
        delattr(bpy.types.Scene, name)
    for cls in reversed(CLASSES):
        bpy.utils.unregister_class(cls)
