{
  "format": "scenekeep.shader",
  "version": 1,
  "id": "13393fd7-d6f2-43fa-8318-f04043361038",
  "name": "Ripples",
  "stages": {
    "vertex": {
      "bytecode": "ripples.vertex.bin",
      "source": "ripples.glsl"
    },
    "fragment": {
      "bytecode": "ripples.fragment.bin",
      "source": "ripples.glsl"
    }
  }
}
