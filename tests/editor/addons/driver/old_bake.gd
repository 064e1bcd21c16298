@tool
extends RefCounted
## Takes up the offer to bake a map of format version 1 again.

const SCENE := "res://old.tscn"
const OFFER := "from an older VoxNav"
## The byte of a stored map that has its format's version.
const VERSION := 4


func run(hands):
	await hands.open_new_scene(SCENE)
	hands.box("Floor", Vector3(16, 0.5, 12), Vector3(0, -0.25, 0))
	var data = NavigationMapData.new()
	data.baked_bytes = FileAccess.get_file_as_bytes("res://version_1.vxnv")
	var mapper = hands.add("NavigationMapper3D", "Mapper", {data = data})
	await hands.select(mapper)
	await hands.warns(mapper, OFFER)
	await hands.picture("old_bake")
	await hands.press("VoxNavToolbar", "Bake")
	hands.check(await mapper.bake_finished == OK, "the old map is baked again")
	hands.check(mapper.data.baked_bytes[VERSION] == 2, "the new bake has version 2")
	await hands.until(func(): return OFFER not in hands.warning(mapper), "the offer is withdrawn")
	hands.history.undo()
	hands.check(mapper.data.baked_bytes[VERSION] == 1, "undo brings the old bake back")
	EditorInterface.save_scene()
