extends "res://automation/check.gd"
## While the ship sails, turns and rolls, the spider must visit its stops with its feet on the
## ship, and the sailors must walk their rounds on the deck.

const Agent := preload("res://common/tint.gd")
## How far under the spider's centre its legs reach.
const REACH := 0.5

var _vessel: Node3D
var _spider: Agent
var _sailors: Array[Agent] = []
var _unvisited: Dictionary[Agent, Array] = {}
var _ticks := 0
var _ticks_on_feet := 0
var _ticks_on_walls := 0
var _faults := 0
var _roll := 0.0


func _initialize() -> void:
	var demo := await open("res://ship/ship.tscn")
	_vessel = demo.get_node("Vessel")
	_spider = demo.get_node("Vessel/Spider")
	_sailors = [demo.get_node("Sailor1"), demo.get_node("Sailor2")]
	for agent: Agent in _sailors + [_spider]:
		_unvisited[agent] = Array(agent.navigator.patrol_points).map(agent.navigator.get_node)
	await fly(0.5)
	var start := _vessel.transform
	await fly(24.0, _watch)
	var sailed := start.origin.distance_to(_vessel.position)
	var turned := rad_to_deg(start.basis.z.angle_to(_vessel.basis.z))
	print("The ship sailed %.0f m, turned %.0f° and rolled %.0f°." % [sailed, turned, _roll])
	var figures := [_ticks_on_feet, _ticks, _ticks_on_walls, _faults, _unvisited.size()]
	print("The spider stood in %d of %d ticks, %d on walls; %d faults; %d rounds left." % figures)
	var has_sailed := sailed > 30.0 and turned > 90.0 and _roll > 8.0
	var has_crawled := _ticks_on_feet > 0.9 * _ticks and _ticks_on_walls > 0.2 * _ticks
	conclude(
		has_sailed and has_crawled and _faults == 0 and _unvisited.is_empty(),
		"the spider and the sailors made their rounds on the moving ship"
	)


func _watch() -> void:
	_ticks += 1
	_roll = maxf(_roll, absf(_vessel.rotation_degrees.z))
	var centre := _spider.global_position
	_faults += int(touches(centre, 0.15) or not touches(centre, REACH))
	if collider_along(centre, -_spider.global_basis.y * REACH):
		_ticks_on_feet += 1
		_ticks_on_walls += int(absf(_spider.basis.y.y) < 0.3)
	for sailor in _sailors:
		_faults += int(not collider_along(sailor.position + Vector3.UP * 0.2, Vector3.DOWN * 0.35))
	for agent: Agent in _unvisited.keys():
		var is_far := func(stop: Node3D) -> bool:
			return stop.global_position.distance_to(agent.global_position) > 0.6
		_unvisited[agent] = _unvisited[agent].filter(is_far)
		if _unvisited[agent].is_empty():
			_unvisited.erase(agent)
