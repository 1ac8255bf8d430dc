class_name Health, "res://art/heart.png"
extends Reference

var points = 3
