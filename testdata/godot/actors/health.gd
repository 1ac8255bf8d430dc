class_name Health
extends RefCounted
## No file has this one's path.

var points := 3
