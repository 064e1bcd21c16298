extends "res://automation/check.gd"
## The swarm must keep up with its target, and touch nothing.

const Swarm := preload("res://swarm/swarm.gd")
const NEAR := 8.0

var _demo: Swarm
var _contacts := 0
var _query := PhysicsShapeQueryParameters3D.new()


func _initialize() -> void:
	_demo = await open("res://swarm/swarm.tscn")
	var sphere := SphereShape3D.new()
	sphere.radius = _demo.darts[0].navigator.radius
	_query.shape = sphere
	await fly(12.0, _watch)
	var near := 0
	for dart in _demo.darts:
		near += int(dart.global_position.distance_to(_demo.target.global_position) < NEAR)
	print("%d of %d darts are near the target; %d contacts." % [near, _demo.count, _contacts])
	conclude(near > 0.9 * _demo.count and _contacts == 0, "the swarm kept up, and touched nothing")


func _watch() -> void:
	var space := _demo.get_world_3d().direct_space_state
	for dart in _demo.darts:
		_query.transform.origin = dart.global_position
		_contacts += space.intersect_shape(_query, 1).size()
