extends "actor.gd"

const Bullet = preload("bullet.tscn")


func jump() -> void:
	add_child(Bullet.instantiate())
	Audio.play("res://sounds/jump.wav")
	print("game: player with ", health.points, " points")
