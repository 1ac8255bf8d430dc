extends Sprite2D
