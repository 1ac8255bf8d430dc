@tool
extends EditorPlugin

const Dock = preload("dock.tscn")
