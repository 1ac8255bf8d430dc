extends Node


func play(path: String) -> void:
	var sound: AudioStream = load(path)
	print("game: sound of ", sound.get_length(), " s")


func step(number: int) -> void:
	play("res://sounds/steps/step_%d.wav" % number)
