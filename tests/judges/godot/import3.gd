tool
extends SceneTree
# Ends Godot 3's editor once it has imported a project. With no window, the editor's own `--quit` can hang.


func _initialize():
	for node in root.get_child(0).get_children():
		if node is EditorFileSystem:
			node.connect("sources_changed", self, "on_imported")


func on_imported(_any_changed):
	OS.kill(OS.get_process_id())
