function on_hour(bell, hour)
  for _ = 1, (hour - 1) % 12 + 1 do
    bell.animation:play("swing")
    bell.sound:play()
    wait(2)
  end
end
