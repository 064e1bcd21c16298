extends "res://automation/check.gd"
## Opens each demo from the menu, flies its camera, and comes back.

const Card := preload("res://menu/card.gd")

var _menu: String = ProjectSettings.get_setting("application/run/main_scene")


func _initialize() -> void:
	change_scene_to_file(_menu)
	await fly(0.1)
	var side: Control = current_scene.get_node("Side")
	var height: int = ProjectSettings.get_setting("display/window/size/viewport_height")
	if side.get_combined_minimum_size().y > height - 2.0 * side.offset_top:
		conclude(false, "the menu fits the window")
		return
	var unvisited := _demos()
	for index in current_scene.get_node("%Cards").get_child_count():
		var card: Card = current_scene.get_node("%Cards").get_child(index)
		var scene := card.scene
		if not await _visit(card, index % 2 == 0):
			conclude(false, "%s opened, its camera flew, and it led back" % scene)
			return
		unvisited.erase(scene)
	conclude(unvisited.is_empty(), "the menu leads to every demo, and each leads back")


func _demos() -> Array[String]:
	var scenes: Array[String] = []
	for folder in DirAccess.get_directories_at("res://"):
		var scene := "res://%s/%s.tscn" % [folder, folder]
		if scene != _menu and ResourceLoader.exists(scene):
			scenes.append(scene)
	return scenes


func _visit(card: Card, leaves_by_key: bool) -> bool:
	var scene := card.scene
	await _click(card)
	if current_scene.scene_file_path != scene:
		return false
	var camera := root.get_camera_3d()
	var before := camera.global_transform
	await _press(KEY_W)
	await _press(KEY_E)
	var way := camera.global_position - before.origin
	var has_flown := way.y > 0.0 and way.slide(Vector3.UP).dot(before.basis.z) < 0.0
	if leaves_by_key:
		await _press(KEY_ESCAPE)
	else:
		await _click(current_scene.get_node("Hud/Overlay/%Back"))
	return has_flown and current_scene.scene_file_path == _menu


func _click(control: Control) -> void:
	var event := InputEventMouseButton.new()
	event.button_index = MOUSE_BUTTON_LEFT
	event.position = control.get_global_rect().get_center()
	for is_pressed: bool in [true, false]:
		event.pressed = is_pressed
		root.push_input(event, true)
	await fly(0.1)


func _press(key: Key) -> void:
	for is_pressed: bool in [true, false]:
		var event := InputEventKey.new()
		event.keycode = key
		event.physical_keycode = key
		event.pressed = is_pressed
		Input.parse_input_event(event)
		await fly(0.1)
