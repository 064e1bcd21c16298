extends "res://common/orbit_camera.gd"
## Follows the player, who has W, A, S, D and the left button. Q and E move it down and up.

const MAX_LIFT := 30.0

@export var player: Node3D

var _lift := 0.0


func _process(delta: float) -> void:
	_lift += Input.get_axis(&"fly_down", &"fly_up") * _camera.position.z * PACE * delta
	_lift = clampf(_lift, 0.0, MAX_LIFT)
	position = player.position + Vector3.UP * _lift


func _unhandled_input(event: InputEvent) -> void:
	var motion := event as InputEventMouseMotion
	if not motion or motion.button_mask != MOUSE_BUTTON_MASK_LEFT:
		super(event)
