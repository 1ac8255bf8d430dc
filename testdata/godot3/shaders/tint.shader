shader_type canvas_item;

void fragment() {
	COLOR = vec4(1.0, 0.5, 0.5, 1.0);
}
