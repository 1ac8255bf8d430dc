-- No document names this sound, so export.json lists it as a root.
local footstep = resources.load("sounds/footstep.sound")

function on_step(walker)
  footstep:play(walker.position)
end
