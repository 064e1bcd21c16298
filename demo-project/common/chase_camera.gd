extends "res://common/orbit_camera.gd"
## Follows the player, who has W, A, S and D. Q and E move it down and up.

const MAX_LIFT := 30.0

@export var player: Node3D
## How many seconds it stays behind the player. Some lag smooths out jumps.
@export var lag := 0.0

var _lift := 0.0


func _process(delta: float) -> void:
	_lift += Input.get_axis(&"fly_down", &"fly_up") * _camera.position.z * PACE * delta
	_lift = clampf(_lift, 0.0, MAX_LIFT)
	var weight := 1.0 - exp(-delta / lag) if lag > 0.0 else 1.0
	position = position.lerp(player.position + Vector3.UP * _lift, weight)
