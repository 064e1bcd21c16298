extends "res://automation/check.gd"
## Clicks the party through the house. With a window, `xdotool` moves and presses the real mouse,
## and a folder that is given as an argument gets a picture of each stop.

const House := preload("res://house/house.gd")
## What is clicked on, and where the party must then be.
const STOPS: Dictionary[String, Vector3] = {
	"doorway": Vector3(0, 0, 3),
	"stairs": Vector3(-3.15, 1.0, -3),
	"landing": Vector3(-1.95, 1.8, -3),
	"first_floor": Vector3(-1, 3, 2),
	"second_stairs": Vector3(-3.15, 4.0, -3),
	"second_landing": Vector3(-1.95, 4.8, -3),
	"second_floor": Vector3(-3, 6, 2),
	"loft_stairs": Vector3(-2.85, 7.2, -3),
	"loft": Vector3(3, 8.4, -2),
	"terrace": Vector3(13, 3, 2),
	"lawn": Vector3(10, 0, 8),
}

var _demo: House
var _links: Array[int] = []
var _has_window := DisplayServer.get_name() != "headless"


func _initialize() -> void:
	RenderingServer.render_loop_enabled = false
	_demo = await open("res://house/house.tscn")
	_demo.leader.navigator.link_reached.connect(
		func(details: Dictionary) -> void: _links.append(details["link_type"])
	)
	for stop in STOPS:
		if not await _visit(stop):
			conclude(false, "the party went to the " + stop)
			return
	var has_leapt := NavLink3D.LINK_DROP in _links and NavLink3D.LINK_JUMP in _links
	conclude(has_leapt, "the party went wherever it was sent, by stairs, drops and a jump")


func _visit(stop: String) -> bool:
	await _click(_demo.camera.unproject_position(STOPS[stop]))
	for _second in 30:
		await fly(1.0)
		if _is_party_at(STOPS[stop]):
			await _save_picture(stop)
			return true
	for member: Node3D in _demo.get_node("Party").get_children():
		print("%s is at %s." % [member.name, member.global_position])
	print("The click gave %s." % _demo.leader.navigator.target_position)
	return false


func _is_party_at(place: Vector3) -> bool:
	var is_near := func(member: Node3D) -> bool: return member.position.distance_to(place) < 3.5
	var members := _demo.get_node("Party").get_children()
	return _demo.leader.position.distance_to(place) < 0.6 and members.all(is_near)


func _click(at: Vector2) -> void:
	var in_window := root.get_final_transform() * at
	if _has_window:
		var before := _demo.leader.navigator.target_position
		var pixel := Vector2i(in_window) + root.position
		OS.execute("xdotool", ["mousemove", pixel.x, pixel.y, "click", 1])
		for _wait in 500:
			if _demo.leader.navigator.target_position == before:
				OS.delay_msec(10)
				await process_frame
		return
	for is_pressed: bool in [true, false]:
		var event := InputEventMouseButton.new()
		event.button_index = MOUSE_BUTTON_LEFT
		event.position = in_window
		event.pressed = is_pressed
		root.push_input(event)


func _save_picture(stop: String) -> void:
	for folder in OS.get_cmdline_user_args():
		RenderingServer.force_draw()
		await process_frame
		RenderingServer.force_draw()
		root.get_texture().get_image().save_png(folder.path_join(stop + ".png"))
