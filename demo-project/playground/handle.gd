extends MeshInstance3D
## One end of the path. The mouse drags it level, or up and down with Shift.

signal moved

## How near the mouse must be to take hold, in pixels.
const REACH := 24.0

var _is_held := false


func _unhandled_input(event: InputEvent) -> void:
	var camera := get_viewport().get_camera_3d()
	var button := event as InputEventMouseButton
	if button and button.button_index == MOUSE_BUTTON_LEFT:
		var gap := camera.unproject_position(global_position).distance_to(button.position)
		_is_held = button.pressed and gap < REACH and not camera.is_position_behind(global_position)

	var motion := event as InputEventMouseMotion
	if motion and _is_held:
		_drag(camera, motion.position, motion.shift_pressed)
		get_viewport().set_input_as_handled()


func _drag(camera: Camera3D, pixel: Vector2, is_upright: bool) -> void:
	var normal := camera.global_basis.z.slide(Vector3.UP).normalized() if is_upright else Vector3.UP
	var hit: Variant = Plane(normal, global_position).intersects_ray(
		camera.project_ray_origin(pixel), camera.project_ray_normal(pixel)
	)
	if hit == null:
		return
	var point: Vector3 = hit
	if is_upright:
		global_position.y = point.y
	else:
		global_position = point
	moved.emit()
