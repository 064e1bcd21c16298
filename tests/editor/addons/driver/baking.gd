@tool
extends RefCounted
## Bakes a level as it changes, and then undoes, redoes, saves and reopens that.

const Game := preload("game.gd")
const PATH := "res://baking.tscn"


func run(hands):
	await hands.open_new_scene(PATH)
	hands.box("Floor", Vector3(16, 0.5, 12), Vector3(0, -0.25, 0))
	var cubes = [hands.box("Drone", Vector3.ONE, Vector3(-6, 1.5, 0))]
	cubes.append(hands.box("Goal", Vector3.ONE, Vector3(6, 1.5, 0)))
	cubes.map(func(cube): cube.add_to_group("agents", true))
	var mapper = hands.add(
		"NavigationMapper3D", "NavigationMapper3D", {position = Vector3(0, 2, 0)}
	)
	mapper.data.size = Vector3(16, 5, 12)
	mapper.data.exclusion_groups = ["agents"]
	await hands.look(Vector3(5, 9, 12), Vector3.ZERO)
	await hands.warns(mapper, "no bake")
	await hands.bake(mapper)
	await hands.until(
		func(): return "64 × 20 × 48" in hands.figures() and "baked in" in hands.figures(),
		"figures show"
	)

	var navigator = hands.add(
		"Navigator3D", "Navigator3D", {radius = 0.9, target_node = cubes[1]}, cubes[0]
	)
	await hands.until(
		func(): return is_equal_approx(navigator.stats_length, 12), "the path is straight"
	)

	hands.box("Wall", Vector3(1, 5, 7), Vector3(0, 2.5, -2.5))
	await hands.warns(mapper, "colliders have changed")
	await hands.bake(mapper)
	await hands.until(func(): return navigator.stats_length > 12.3, "the path bends")
	await hands.until(func(): return not "Bake" in hands.warning(mapper), "the warning goes")
	navigator.settings.obstacle_avoidance_distance = 1.0
	navigator.settings.include_smoothed_path = true
	await hands.select(navigator)
	await hands.picture("shaped_path")
	hands.add("NavFollower3D", "NavFollower3D", {}, cubes[0])

	await _undo_and_redo(hands, mapper)
	await _reopen(hands, mapper)
	Game.play(hands, PATH, "Drone", "Goal", [])


func _undo_and_redo(hands, mapper):
	var bytes = mapper.data.baked_bytes
	await hands.select(mapper)
	await hands.press("VoxNavToolbar", "Clear")
	hands.check(not mapper.is_baked(), "Clear drops the map")
	hands.history.undo()
	hands.check(mapper.data.baked_bytes == bytes, "undo brings it back")
	hands.history.undo()
	hands.history.undo()
	hands.check(mapper.is_baked() and mapper.data.baked_bytes != bytes, "undo gives the first bake")
	hands.history.redo()
	hands.history.redo()
	hands.check(mapper.data.baked_bytes == bytes, "redo gives the second")

	await hands.wait(1.0)
	await hands.drag(Vector3(8, 2, 0), Vector3(9, 2, 0))
	await hands.warns(mapper, "setting has changed")
	hands.history.undo()
	await hands.press("VoxNavToolbar", "Fit")
	hands.check(mapper.data.size == Vector3(18, 7.5, 14), "Fit holds the colliders")
	await hands.picture("stale")
	hands.history.undo()
	await hands.wait(1.0)
	await hands.drag(Vector3(8, 2, 0), Vector3(5, 2, 0))
	var box = AABB(mapper.position - mapper.data.size / 2, mapper.data.size)
	hands.check(
		absf(box.end.x - 5) < 0.2 and absf(box.position.x + 8) < 0.01,
		"a handle moves one side: %s" % box
	)
	hands.history.undo()
	hands.check(mapper.get_stale_reason().is_empty(), "undo puts the volume back")
	mapper.position.x = 1
	await hands.warns(mapper, "has moved")
	mapper.position.x = 0


func _reopen(hands, mapper):
	var bytes = mapper.data.baked_bytes
	for in_own_file in [false, true]:
		if in_own_file:
			await hands.select(mapper)
			await hands.press("VoxNavPanel", "Keep in a .res File")
			var dialog = hands.get_tree().root.get_last_exclusive_window()
			dialog.hide()
			dialog.file_selected.emit("res://baking_map.res")
		EditorInterface.save_scene()
		EditorInterface.reload_scene_from_path(PATH)
		await hands.wait(1.0)
		mapper = hands.root.get_node("NavigationMapper3D")
		hands.check(mapper.data.baked_bytes == bytes, "the reopened scene has the same map")
		hands.check(mapper.get_stale_reason().is_empty(), "it is not stale")
		var is_embedded = "baked_bytes" in FileAccess.get_file_as_string(PATH)
		hands.check(is_embedded != in_own_file, "the map is saved where it should be")
