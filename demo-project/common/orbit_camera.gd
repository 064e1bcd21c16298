extends Node3D
## Turns its camera about this node when the mouse is dragged, and zooms with the wheel.
## W, A, S and D fly it over the level, and Q and E down and up.

const RADIANS_PER_PIXEL := 0.005
const ZOOM_STEP := 1.1
## The share of the camera's distance that it flies in a second, which suits a level of any size.
const PACE := 0.4

@export var min_distance := 6.0
@export var max_distance := 70.0

@onready var _camera: Camera3D = $Camera3D


func _process(delta: float) -> void:
	if get_viewport().gui_get_focus_owner() is LineEdit:
		return
	var level := Input.get_vector(&"fly_left", &"fly_right", &"fly_forward", &"fly_back")
	var way := Vector3(level.x, Input.get_axis(&"fly_down", &"fly_up"), level.y)
	position += way.rotated(Vector3.UP, rotation.y) * _camera.position.z * PACE * delta


func _unhandled_input(event: InputEvent) -> void:
	var motion := event as InputEventMouseMotion
	if motion and motion.button_mask != 0:
		rotation.y -= motion.relative.x * RADIANS_PER_PIXEL
		rotation.x = clampf(rotation.x - motion.relative.y * RADIANS_PER_PIXEL, -1.4, 0.05)

	var button := event as InputEventMouseButton
	if button and button.pressed:
		get_viewport().gui_release_focus()
		if button.button_index == MOUSE_BUTTON_WHEEL_UP:
			_zoom(1.0 / ZOOM_STEP)
		elif button.button_index == MOUSE_BUTTON_WHEEL_DOWN:
			_zoom(ZOOM_STEP)


func _zoom(factor: float) -> void:
	_camera.position.z = clampf(_camera.position.z * factor, min_distance, max_distance)
