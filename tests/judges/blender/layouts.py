"""Draws the extension's interface with no window. Each call is checked against Blender's own description of its API."""

from collections.abc import Callable
from types import ModuleType, SimpleNamespace
from typing import Any
from unittest.mock import patch

import bpy

TYPES = {"STRING": str, "BOOLEAN": bool, "INT": int, "FLOAT": float}


def check_value(description: bpy.types.Property, value: object) -> None:
    if description.type == "ENUM":
        assert value in description.enum_items, (description.identifier, value)
    else:
        assert isinstance(value, TYPES.get(description.type, object)), (description.identifier, value)


def check_call(function: bpy.types.Function, positional: tuple[Any, ...], named: dict[str, Any]) -> None:
    """Blender takes the required arguments in order, and the others only by name."""
    required = [parameter for parameter in function.parameters if parameter.is_required and not parameter.is_output]
    for parameter, value in zip(required, positional, strict=True):
        check_value(parameter, value)
    for name, value in named.items():
        check_value(function.parameters[name], value)


class Layout:
    """Stands in for a `UILayout`, and lists the labels, operators and properties that it is given."""

    def __init__(self, items: list[str]) -> None:
        self.__dict__["items"] = items

    def __setattr__(self, name: str, value: object) -> None:
        check_value(bpy.types.UILayout.bl_rna.properties[name], value)

    def __getattr__(self, name: str) -> Any:
        def call(*positional: Any, **named: Any) -> Layout:
            check_call(bpy.types.UILayout.bl_rna.functions[name], positional, named)
            if name == "label":
                self.items.append(named["text"])
            elif name == "operator":
                group, operator = positional[0].split(".")
                getattr(getattr(bpy.ops, group), operator).get_rna_type()
                self.items.append(positional[0])
            elif name == "prop":
                holder = getattr(positional[0], "real", None) or positional[0]
                self.items.append(holder.bl_rna.properties[positional[1]].identifier)
            return self

        return call


def drawn(draw: Callable[[Any, bpy.types.Context], None], real: object = None) -> list[str]:
    """What a draw function shows. `real` is the object whose method it is, if it shows that one's properties."""
    items: list[str] = []
    draw(SimpleNamespace(layout=Layout(items), real=real), bpy.context)
    return items


def popups(extension: ModuleType, result: object) -> list[list[str]]:
    """What each pop-up shows that the extension opens for a result, in a Blender that has a window."""
    shown = []

    def popup_menu(draw: Any, **named: Any) -> None:
        # The method is Python, and passes its arguments on to this function.
        check_call(bpy.types.WindowManager.bl_rna.functions["popmenu_begin__internal"], (named.pop("title"),), named)
        shown.append(drawn(draw))

    def report(*positional: Any) -> None:
        kinds, message = bpy.types.Operator.bl_rna.functions["report"].parameters
        for kind in positional[0]:
            check_value(kinds, kind)
        check_value(message, positional[1])

    context = SimpleNamespace(scene=bpy.context.scene, window_manager=SimpleNamespace(popup_menu=popup_menu))
    with patch.object(extension, "bpy", SimpleNamespace(app=SimpleNamespace(background=False))):
        extension.show(SimpleNamespace(report=report), context, result, "Done.", "Failed.")
    return shown
