uniform float frequency = 8.0;

float wave(float x) {
	return 0.5 + 0.5 * sin(frequency * x);
}
