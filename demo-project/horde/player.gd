extends CharacterBody3D
## Runs along a route until a key is pressed. From then on, W, A, S and D steer it.

@export var speed := 5.0

## Without one, it waits for the keys.
var route: Path3D

var _is_steered := false
var _next_point := 0


func _physics_process(delta: float) -> void:
	var way := _route_way() if route and not _is_steered else _steered_way()
	velocity = way * speed + Vector3.UP * minf(velocity.y, 0.0) + get_gravity() * delta
	move_and_slide()


func _unhandled_key_input(_event: InputEvent) -> void:
	_is_steered = true


func _steered_way() -> Vector3:
	var keys := Input.get_vector(&"fly_left", &"fly_right", &"fly_forward", &"fly_back")
	var heading := get_viewport().get_camera_3d().global_rotation.y
	return Vector3(keys.x, 0.0, keys.y).rotated(Vector3.UP, heading)


func _route_way() -> Vector3:
	var point := route.to_global(route.curve.get_point_position(_next_point))
	var offset := (point - global_position).slide(Vector3.UP)
	if offset.length() < 0.5:
		_next_point = (_next_point + 1) % route.curve.point_count
	return offset.normalized()
