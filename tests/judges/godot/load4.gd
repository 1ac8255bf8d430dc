extends SceneTree
## Loads every scene, resource and script of a Godot 4 project, and prints a line for each.


func _initialize() -> void:
	visit("res://")
	quit()


func visit(folder: String) -> void:
	if FileAccess.file_exists(folder.path_join(".gdignore")):
		return
	for file in DirAccess.get_files_at(folder):
		var path := folder.path_join(file)
		# A table of translations is imported as other files.
		if ResourceLoader.exists(path) and path.get_extension() != "csv":
			print("loaded " if loads(path) else "BROKEN ", path)
	for inner in DirAccess.get_directories_at(folder):
		visit(folder.path_join(inner))


func loads(path: String) -> bool:
	# A scene loads without its script, and a uid hides a stale path. Each entry is `path` or `uid::type::path`.
	for dependency in ResourceLoader.get_dependencies(path):
		var parts := dependency.split("::")
		var named := parts[2] if parts.size() > 2 else parts[0]
		if not ResourceLoader.exists(named if "://" in named else path.get_base_dir().path_join(named)):
			return false
	var resource := load(path)
	if resource is GDScript:
		return resource.get_instance_base_type() != &""
	return resource != null
