#version 450

layout(binding = 0) uniform Frame {
  mat4 modelViewProjection;
  vec4 baseColor;
  float time;
};

#ifdef VERTEX
layout(location = 0) in vec3 position;
layout(location = 0) out vec2 place;

void main() {
  place = position.xz;
  gl_Position = modelViewProjection * vec4(position, 1.0);
}
#else
layout(location = 0) in vec2 place;
layout(location = 0) out vec4 color;

void main() {
  float ripple = sin(18.0 * length(place) - 4.0 * time);
  color = vec4(baseColor.rgb + 0.04 * ripple, baseColor.a);
}
#endif
