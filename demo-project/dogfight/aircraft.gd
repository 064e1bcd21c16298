extends "res://common/tint.gd"
## Hunts its rival and flees from it by turns. Its NavFollower3D does the flying.

@export var rival: Node3D
@export var is_hunting := false

@onready var follower: NavFollower3D = $NavFollower3D


func take_off() -> void:
	follower.enabled = true
	($Timer as Timer).start()
	_take_role()


func _swap_roles() -> void:
	is_hunting = not is_hunting
	_take_role()


func _take_role() -> void:
	if is_hunting:
		navigator.target_node = rival
	else:
		# With no target, it flies round its patrol points.
		navigator.stop()
