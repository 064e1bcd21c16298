extends Node3D
## Slides open and shut. Nothing here is for navigation: the leaf's NavObstacle3D follows it.

const OPEN_COLOR := Color(0.4, 1.0, 0.5)
const SHUT_COLOR := Color(1.0, 0.25, 0.2)

@export var is_open := false
## Where the leaf is when the door is open.
@export var travel := Vector3(0, 0, 3.1)
@export var speed := 4.0

@onready var _leaf: AnimatableBody3D = $Leaf
@onready var _sensor: Area3D = $Sensor
@onready var _lamp := ($Lamp as MeshInstance3D).material_override as StandardMaterial3D


func _physics_process(delta: float) -> void:
	# Like a real one, it doesn't shut on anybody.
	if is_open or not _sensor.has_overlapping_bodies():
		var goal := travel if is_open else Vector3.ZERO
		_leaf.position = _leaf.position.move_toward(goal, speed * delta)
	_lamp.albedo_color = OPEN_COLOR if is_open else SHUT_COLOR


func toggle() -> void:
	is_open = not is_open
