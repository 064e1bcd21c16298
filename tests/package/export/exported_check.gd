extends Node
## An autoload of the exported demo. It passes if the drones catch their target with no bake.

const SCENE := "res://drone_chase/drone_chase.tscn"
const MAX_TICKS := 36000
const CATCHES := 5


func _ready() -> void:
	# Frames that wait for nothing are so short that their share would starve the searches.
	NavigatorManager.get_singleton().dynamic_load_balancing = false
	var failure := _check_build()
	if failure.is_empty():
		failure = await _check_flight()
	print("Failure: %s." % failure if failure else "Success: the export flew on its saved bake.")
	get_tree().quit(1 if failure else 0)


func _check_build() -> String:
	if not OS.has_feature("template_release"):
		return "this is no release export"
	var classes := ClassDB.get_class_list()
	if "VoxNavTicker" not in classes:
		return "the list of classes leaves out internal ones, so it would hide the editor's"
	for registered in classes:
		if registered.begins_with("VoxNavEditor"):
			return "the editor's class %s is registered" % registered
	return ""


func _check_flight() -> String:
	var tree := get_tree()
	await tree.process_frame
	tree.unload_current_scene()
	var chase := (load(SCENE) as PackedScene).instantiate()
	tree.root.add_child(chase)
	var mapper: NavigationMapper3D = chase.get_node("NavigationMapper3D")
	if mapper.auto_bake != NavigationMapper3D.BAKE_NEVER or not mapper.is_baked():
		return "the scene came without its bake"
	for _tick in MAX_TICKS:
		await tree.physics_frame
		if mapper.is_baking():
			return "the mapper baked again"
		if chase.get("catches") >= CATCHES:
			return ""
	return "the drones caught the target only %d times" % chase.get("catches")
