extends Node3D
## Swings the spider's legs as it walks. Its NavFollower3D moves it, and turns it to the surface.

const RADIANS_PER_METRE := 10.0
const SWING := 0.25

@export var follower: NavFollower3D

var _phase := 0.0


func _process(delta: float) -> void:
	_phase += follower.get_velocity().length() * RADIANS_PER_METRE * delta
	for hip: Node3D in get_children():
		(hip.get_child(0) as Node3D).rotation.y = SWING * sin(_phase + PI * hip.get_index())
