shader_type canvas_item;

#include "include/waves.gdshaderinc"

void fragment() {
	COLOR = vec4(0.0, 0.3, wave(UV.x), 1.0);
}
