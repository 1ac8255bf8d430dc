extends Node
## Uses each file once, and prints what it finds.

const RESOURCES = "res://resources/"
const LOOT = preload(RESOURCES + "loot.res")

@export_file var next_level: String


func _ready() -> void:
	$Player.jump()
	Audio.step(1)
	Audio.step(2)
	Audio.play(LOOT.sound)
	add_child(load(next_level).instantiate())
	print("game: ", $Pause.create_instance().text)
	print("game: crate of ", $Crate/Crate.mesh.surface_get_material(0).albedo_texture.get_size())
	print("game: water with ", $Water.material.shader.get_shader_uniform_list().size(), " uniform")
	for tip in JSON.parse_string(FileAccess.get_file_as_string("res://data/tips.json")):
		print("game: tip of ", load(tip.picture).get_size())
	print("game: ", AudioServer.bus_count, " buses")
	TranslationServer.set_locale("de")
	print("game: ", tr("HELLO"))
