extends Node3D
## A wall of baked bricks. When some go or come back, it has just that part of the map rebaked.

signal blasted

const BRICK := preload("res://doors/brick.tscn")
const RUBBLE := preload("res://doors/rubble.tscn")
const BRICK_SIZE := Vector3(0.5, 0.5, 1.0)
const BLAST_RADIUS := 1.6

@export var mapper: NavigationMapper3D
@export var columns := 12
@export var rows := 8

## Where bricks are missing.
var _gaps: Array[Vector3] = []

@onready var _bricks: Node3D = $Bricks
@onready var _sensor: Area3D = $Sensor


func _ready() -> void:
	for row in rows:
		for column in columns:
			var offset := column + 0.25 + 0.5 * (row % 2) - columns / 2.0
			_lay(Vector3(0, row + 0.5, offset) * BRICK_SIZE)


func is_whole() -> bool:
	return _gaps.is_empty()


func blast(at: Vector3) -> void:
	for brick: Node3D in _bricks.get_children():
		if brick.global_position.distance_to(at) < BLAST_RADIUS and brick.position not in _gaps:
			_gaps.append(brick.position)
			_throw_rubble(brick.position, at.direction_to(brick.global_position))
			brick.queue_free()
	mapper.rebake_region(AABB(at, Vector3.ZERO).grow(BLAST_RADIUS + BRICK_SIZE.z))
	blasted.emit()


## Does nothing while a drone is in the way.
func rebuild() -> void:
	if is_whole() or _sensor.has_overlapping_bodies():
		return
	var region := AABB(to_global(_gaps[0]), Vector3.ZERO)
	for gap in _gaps:
		_lay(gap)
		region = region.expand(to_global(gap))
	_gaps.clear()
	mapper.rebake_region(region.grow(BRICK_SIZE.z))


func _lay(at: Vector3) -> void:
	var brick: StaticBody3D = BRICK.instantiate()
	brick.position = at
	brick.input_event.connect(_on_brick_input_event)
	_bricks.add_child(brick)


## Rubble is never baked, as it is a rigid body.
func _throw_rubble(at: Vector3, outward: Vector3) -> void:
	var rubble: RigidBody3D = RUBBLE.instantiate()
	rubble.position = at
	rubble.linear_velocity = outward * 2.0 + Vector3(randf_range(2.0, 6.0), 2.0, 0.0)
	rubble.angular_velocity = Vector3(randf(), randf(), randf()) * 6.0
	add_child(rubble)


func _on_brick_input_event(
	_camera: Node, event: InputEvent, at: Vector3, _normal: Vector3, _shape: int
) -> void:
	var button := event as InputEventMouseButton
	if button and button.pressed and button.button_index == MOUSE_BUTTON_LEFT:
		blast(at)
