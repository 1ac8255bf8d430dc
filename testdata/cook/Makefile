# The same as build.ninja, for Make.
all: made/arcade.glb made/lantern.glb made/courtyard.skpack

made/%.glb: ../courtyard/prefabs/%.prefab
	scenekeep convert $< $@ --overwrite --no-record --depfile $@.d

made/courtyard.skpack: ../courtyard/export.json
	scenekeep pack $< $@ --overwrite --depfile $@.d

-include $(wildcard made/*.d)
.PHONY: all
