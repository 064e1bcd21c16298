extends SceneTree
## Bakes the drone chase, in a copy of the demo, and saves it so that it never bakes again.

const SCENE := "res://drone_chase/drone_chase.tscn"
const BAKE := "res://drone_chase/bake.res"


func _initialize() -> void:
	await process_frame
	var error := await _save()
	print("Success: the bake is saved." if error == OK else "Failure: %s." % error_string(error))
	quit(error)


func _save() -> Error:
	var scene: PackedScene = load(SCENE)
	var running := scene.instantiate()
	var baker: NavigationMapper3D = running.get_node("NavigationMapper3D")
	baker.auto_bake = NavigationMapper3D.BAKE_ALWAYS
	root.add_child(running)
	var error: Error = await baker.bake_finished
	if error == OK:
		error = ResourceSaver.save(baker.data, BAKE)
	if error != OK:
		return error

	var fresh := scene.instantiate()
	var mapper: NavigationMapper3D = fresh.get_node("NavigationMapper3D")
	mapper.data = load(BAKE)
	mapper.auto_bake = NavigationMapper3D.BAKE_NEVER
	var saved := PackedScene.new()
	error = saved.pack(fresh)
	fresh.free()
	return ResourceSaver.save(saved, SCENE) if error == OK else error
