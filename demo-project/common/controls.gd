extends Node
## Takes the player over from its NavFollower3D when a key is pressed.

@export var navigator: Navigator3D
@export var follower: NavFollower3D
@export var jump_speed := 7.0

@onready var _body: CharacterBody3D = get_parent()


func _physics_process(delta: float) -> void:
	if follower.enabled:
		return
	var keys := Input.get_vector(&"fly_left", &"fly_right", &"fly_forward", &"fly_back")
	var heading := get_viewport().get_camera_3d().global_rotation.y
	var way := Vector3(keys.x, 0.0, keys.y).rotated(Vector3.UP, heading)
	_body.velocity = way * follower.speed + Vector3.UP * _body.velocity.y
	_body.velocity += _body.get_gravity() * delta
	if _body.is_on_floor() and Input.is_action_pressed(&"ui_accept"):
		_body.velocity.y = jump_speed
	if way:
		_body.rotation.y = lerp_angle(_body.rotation.y, atan2(-way.x, -way.z), 12.0 * delta)
	_body.move_and_slide()


func _unhandled_key_input(_event: InputEvent) -> void:
	navigator.stop()
	follower.enabled = false
