@icon("../art/actor.svg")
class_name Actor
extends Sprite2D

var health := Health.new()
