extends "res://automation/check.gd"
## Works the playground's controls and drags an end. Each must do to the path what it promises.

const Playground := preload("res://playground/playground.gd")

var _demo: Playground
var _result: NavPathResult
var _faults: Array[String] = []


func _initialize() -> void:
	_demo = await open("res://playground/playground.tscn")
	_result = await _demo.answered
	_expect(_result.code == NavPathResult.FOUND, "the defaults find a path")
	_expect(("%.2f m" % _result.length) in _demo.figures.text, "the length is shown")
	await _try_shaping()
	await _try_flying()
	await _try_walking()
	await _try_dragging()
	await _try_every_control()
	conclude(_faults.is_empty(), "every option and a dragged end changed the search")


func _try_shaping() -> void:
	var taut := _result
	await _work("los_optimization")
	_expect(_result.path.size() > taut.path.size(), "a path has more points without sight")
	await _work("los_optimization")
	await _work("include_smoothed_path")
	_expect(_result.smoothed_path.size() > taut.path.size(), "a smoothed path has more points")
	await _work("navigation_layers", 1)
	_expect(_result.links.size() == 1 and _result.cost < taut.cost, "the portal is a shortcut")
	await _work("navigation_layers", 1)


func _try_flying() -> void:
	var taut := _result
	await _enter("min_turn_radius", 2.0)
	var is_round := _result.code == NavPathResult.FOUND and _result.path.size() > taut.path.size()
	_expect(is_round, "a turn radius rounds the corners")
	await _enter("min_turn_radius", 0.0)


func _try_walking() -> void:
	await _work("agent_type", NavPathSettings.AGENT_WALKER)
	_expect(_result.code == NavPathResult.FOUND and not _result.links.is_empty(), "a walker jumps")
	await _enter("max_jump_distance", 0.5)
	_expect(_result.code == NavPathResult.INCOMPLETE, "the island needs a longer jump")
	await _enter("max_jump_distance", -1.0)
	await _work("use_links")
	_expect(_result.code == NavPathResult.INCOMPLETE, "the island needs a link")
	await _work("grid_type", NavPathSettings.GRID_SURFACE)
	_expect(_demo.figures.text.begins_with("INVALID_REQUEST"), "a refusal is shown")
	await _work("grid_type", NavPathSettings.GRID_HYBRID)
	await _work("agent_type", NavPathSettings.AGENT_FLYER)


func _try_dragging() -> void:
	var camera := root.get_camera_3d()
	var view := camera.global_transform
	var goal := Vector3(-8, _demo.target.position.y, 6)
	var button := InputEventMouseButton.new()
	button.button_index = MOUSE_BUTTON_LEFT
	button.position = camera.unproject_position(_demo.target.position)
	button.pressed = true
	root.push_input(button, true)
	var motion := InputEventMouseMotion.new()
	motion.button_mask = MOUSE_BUTTON_MASK_LEFT
	motion.position = camera.unproject_position(goal)
	motion.relative = motion.position - button.position
	root.push_input(motion, true)
	_result = await _demo.answered
	_expect(_result.path[-1].distance_to(goal) < 0.01, "the path follows the dragged target")
	_expect(camera.global_transform == view, "dragging an end leaves the camera alone")


func _try_every_control() -> void:
	for key in _demo.options.controls:
		var resource: Resource = _demo.settings if key in _demo.settings else _demo.mapper.data
		var before: Variant = resource.get(key)
		await _work(key, 1 if key == "agent_type" else 0)
		_expect(resource.get(key) != before, "its control changes " + key)
	for key: String in ["agent_radius", "debug", "lod_ratio", "hybrid_optimization"]:
		_expect(key in _demo.options.controls, "there is a control for " + key)


## Changes a control, and waits for the path. `index` picks an item of a list, or a part of a row.
func _work(key: String, index := 0) -> void:
	var control: Node = _demo.options.controls[key]
	if control is HBoxContainer:
		control = control.get_child(index)
	if control is OptionButton:
		(control as OptionButton).item_selected.emit(index)
	elif control is Button:
		(control as Button).button_pressed = not (control as Button).button_pressed
	elif control is SpinBox:
		var box := control as SpinBox
		box.value += box.step if box.value < box.max_value else -box.step
	else:
		(control as LineEdit).text_changed.emit("scout")
	_result = await _demo.answered


func _enter(key: String, value: float) -> void:
	(_demo.options.controls[key] as SpinBox).value = value
	_result = await _demo.answered


func _expect(holds: bool, claim: String) -> void:
	if not holds:
		print("It is not so that %s:\n%s" % [claim, _demo.figures.text])
		_faults.append(claim)
