extends Node

const Player = preload("actors/player.tscn")

export(String, FILE) var next_level


func _ready():
	add_child(Player.instance())
	print("game: ", Health.new().points + Score.points, " points")
	print("game: cave of ", load(next_level).instance().texture.get_size())
	print("game: stone of ", load("res://resources/stone.material").albedo_texture.get_size())
	get_tree().quit()
