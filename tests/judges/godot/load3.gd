extends SceneTree
# Loads every scene, resource and script of a Godot 3 project, and prints a line for each.


func _initialize():
	visit("res://")
	quit()


func visit(folder):
	var listing = Directory.new()
	if listing.open(folder) != OK or listing.file_exists(".gdignore"):
		return
	listing.list_dir_begin(true, true)
	var entry = listing.get_next()
	while entry != "":
		var path = folder.plus_file(entry)
		if listing.current_is_dir():
			visit(path)
		elif ResourceLoader.exists(path) and path.get_extension() != "csv":
			print("loaded " if loads(path) else "BROKEN ", path)
		entry = listing.get_next()


func loads(path):
	for dependency in ResourceLoader.get_dependencies(path):
		if not ResourceLoader.exists(dependency):
			return false
	var resource = load(path)
	if resource is GDScript:
		return resource.get_instance_base_type() != ""
	return resource != null
