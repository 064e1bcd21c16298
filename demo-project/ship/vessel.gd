extends AnimatableBody3D
## Sails in a circle, and rolls and pitches. Nothing here is for navigation:
## the mapper is the ship's child, so the map and the agents in it go along.

@export var speed := 3.0
@export var turn_radius := 30.0
@export_range(0.0, 30.0, 0.1, "radians_as_degrees") var roll := 0.17
@export_range(0.0, 30.0, 0.1, "radians_as_degrees") var pitch := 0.05

var _time := 0.0


func _physics_process(delta: float) -> void:
	_time += delta
	var heading := _time * speed / turn_radius
	var place := Vector3(cos(heading) - 1.0, 0.0, -sin(heading)) * turn_radius
	place.y = 0.15 * sin(_time * 1.3)
	var angles := Vector3(pitch * sin(_time * 0.8), heading, roll * sin(_time * 1.1))
	transform = Transform3D(Basis.from_euler(angles), place)
