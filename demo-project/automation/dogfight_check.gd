extends "res://automation/check.gd"
## The aircraft must keep to their limits, get on their rivals' tails, and touch nothing.

const Aircraft := preload("res://dogfight/aircraft.gd")
const HALF_SPAN := 2.25
const ON_THE_TAIL := 20.0
## The share by which a measured figure may pass its limit.
const TOLERANCE := 0.03

var _aircraft: Array[Aircraft] = []
var _positions: Dictionary[Aircraft, Vector3] = {}
var _velocities: Dictionary[Aircraft, Vector3] = {}
var _hunters: Dictionary[Aircraft, bool] = {}
var _contacts := 0
var _nearest := INF
var _slowest := INF
var _tightest := INF
var _steepest := 0.0


func _initialize() -> void:
	var demo := await open("res://dogfight/dogfight.tscn")
	_aircraft.assign(demo.get_children().filter(func(node: Node) -> bool: return node is Aircraft))
	await fly(0.1)
	await fly(24.0, _watch)
	print(
		"%d contacts; at least %.1f m apart; %d hunters." % [_contacts, _nearest, _hunters.size()]
	)
	print("Slowest %.1f m/s, tightest %.1f m, steepest %.1f°." % [_slowest, _tightest, _steepest])
	var settings := _aircraft[0].navigator.settings
	var is_within_limits := (
		_slowest > _aircraft[0].follower.min_speed * (1.0 - TOLERANCE)
		and _tightest > settings.min_turn_radius * (1.0 - TOLERANCE)
		and _steepest < settings.max_climb_angle * (1.0 + TOLERANCE)
	)
	var is_clear := _contacts == 0 and _nearest > 2.0 * HALF_SPAN
	conclude(
		is_within_limits and is_clear and _hunters.size() >= 2,
		"the aircraft chased each other within their limits, and touched nothing"
	)


func _watch() -> void:
	for craft in _aircraft:
		_contacts += int(touches(craft.position, HALF_SPAN))
		for other in _aircraft:
			if other != craft:
				_nearest = minf(_nearest, craft.position.distance_to(other.position))
		var rival := craft.to_local(craft.rival.position)
		if craft.is_hunting and rival.length() < ON_THE_TAIL and rival.z < 0.0:
			_hunters[craft] = true
		if craft in _positions:
			_measure(craft, craft.position - _positions[craft])
		_positions[craft] = craft.position


func _measure(craft: Aircraft, move: Vector3) -> void:
	var velocity := move * Engine.physics_ticks_per_second
	_slowest = minf(_slowest, velocity.length())
	_steepest = maxf(_steepest, rad_to_deg(absf(asin(move.normalized().y))))
	if craft in _velocities:
		_tightest = minf(_tightest, move.length() / velocity.angle_to(_velocities[craft]))
	_velocities[craft] = velocity
