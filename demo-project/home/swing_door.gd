extends Node3D
## Swings open and shut. Nothing here is for navigation: the leaf's NavObstacle3D follows it.

@export_range(-180, 180, 1, "radians_as_degrees") var open_angle := -1.75
@export var open_seconds := 9.0
@export var shut_seconds := 3.0
## In radians a second.
@export var speed := 3.0

var is_open := true

var _since := 0.0

@onready var _leaf: AnimatableBody3D = $Leaf
@onready var _sensor: Area3D = $Sensor


func _physics_process(delta: float) -> void:
	_since += delta
	# It waits until nobody is in its way.
	if _since > (open_seconds if is_open else shut_seconds):
		if not _sensor.has_overlapping_bodies():
			is_open = not is_open
			_since = 0.0
	_leaf.rotation.y = move_toward(_leaf.rotation.y, open_angle if is_open else 0.0, speed * delta)
