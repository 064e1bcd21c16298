@tool
extends RefCounted
## Changes mappers that share their data: a duplicate, and instances of a scene.

const ROOM := "res://room.tscn"
const HOUSE := "res://house.tscn"


func run(hands):
	await hands.open_new_scene(ROOM)
	hands.box("Floor", Vector3(16, 0.5, 12), Vector3(0, -0.25, 0))
	var mapper = hands.add("NavigationMapper3D", "Mapper")
	mapper.data.size = Vector3(16, 5, 12)
	await hands.bake(mapper)
	var twin = hands.add("NavigationMapper3D", "Twin", {data = mapper.data})
	for button in ["Clear", "Fit"]:
		await hands.select(twin)
		await hands.press("VoxNavToolbar", button)
		hands.check(mapper.is_baked() and mapper.data.size.x == 16, "a twin changes alone")
		hands.history.undo()
		hands.check(twin.data == mapper.data, "undo makes them share again")
	hands.history.undo()
	EditorInterface.save_scene()
	await _instances(hands, mapper.data.baked_bytes)


func _instances(hands, bytes):
	await hands.open_new_scene(HOUSE)
	for index in 2:
		var room = load(ROOM).instantiate(PackedScene.GEN_EDIT_STATE_INSTANCE)
		room.name = "Room%d" % index
		room.transform = Transform3D(Basis(Vector3.UP, 0.6 * index), Vector3(20 * index, 0, 0))
		hands.root.add_child(room)
		room.owner = hands.root
		hands.root.set_editable_instance(room, true)
	await hands.wait(0.5)
	var turned = hands.root.get_node("Room1/Mapper")
	hands.check(turned.get_stale_reason().is_empty(), "a turned instance is not stale")
	hands.box("Crate", Vector3.ONE, Vector3(20, 1, 0))
	await hands.bake(turned)
	var own = turned.data.baked_bytes
	hands.check(hands.root.get_node("Room0/Mapper").data.baked_bytes == bytes, "the other stays")
	EditorInterface.save_scene()
	var saved = ResourceLoader.load(HOUSE, "", ResourceLoader.CACHE_MODE_IGNORE_DEEP).instantiate()
	hands.check(
		own != bytes and saved.get_node("Room1/Mapper").data.baked_bytes == own,
		"an instance's bake is saved"
	)
	saved.free()
