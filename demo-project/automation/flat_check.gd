extends "res://automation/check.gd"
## The drone must reach every stop and touch nothing. Two stops must need the hatch and the duct.

const Flat := preload("res://flat/flat.gd")

## A round, and the way from its last stop to its first.
const EXTRA_STOPS := 1
const MAX_SECONDS := 180
## The only way to each of these stops.
const WAYS: Dictionary[String, String] = {"Kitchen": "Hatch", "Boiler room": "Duct"}

var _demo: Flat
var _faults: Array[String] = []


func _initialize() -> void:
	_demo = await open("res://flat/flat.tscn")
	_demo.stop_reached.connect(_on_stop_reached)
	_demo.stop_missed.connect(_on_stop_missed)
	# Prepares the map for the drone's size: simulated time would race ahead of that thread.
	_can_reach(_demo.stops[0])
	var wanted := _demo.stops.size() + EXTRA_STOPS
	var seconds := 0
	while _demo.arrivals < wanted and _faults.is_empty() and seconds < MAX_SECONDS:
		await fly(1.0, _look_for_contact)
		seconds += 1
	var values := [_demo.arrivals, wanted, seconds, _demo.contacts, _demo.drone.global_position]
	print("Reached %d of %d stops in %d simulated seconds, with %d contacts; ended at %s." % values)
	_check_ways()
	for fault in _faults:
		print(fault)
	conclude(
		_demo.arrivals >= wanted and _demo.contacts == 0 and _faults.is_empty(),
		"the drone reached every room, two of them by the hatch and the duct, and touched nothing"
	)


## Plugs each way in the map, which must cut its stop off.
func _check_ways() -> void:
	for title in WAYS:
		var stop: Marker3D = _demo.get_node("Stops/" + title)
		var way: Node3D = _demo.get_node("Rooms/" + WAYS[title])
		_demo.mapper.set_blocking_in_box(AABB(way.global_position, Vector3.ZERO).grow(0.4), 1.0)
		if _can_reach(stop):
			_faults.append("%s can be reached with the %s plugged." % [title, way.name])


func _can_reach(stop: Marker3D) -> bool:
	var settings := NavPathSettings.new()
	var collider: CollisionShape3D = _demo.drone.get_node("CollisionShape3D")
	settings.agent_radius = (collider.shape as SphereShape3D).radius
	return _demo.mapper.is_reachable(_demo.stops[0].global_position, stop.global_position, settings)


func _look_for_contact() -> void:
	if _demo.drone.get_slide_collision_count() > 0 and _faults.is_empty():
		var contact := _demo.drone.get_slide_collision(0)
		_faults.append("Touched %s at %s." % [contact.get_collider(), contact.get_position()])


func _on_stop_reached(stop: Marker3D) -> void:
	var gap := _demo.drone.global_position.distance_to(stop.global_position)
	if gap > _demo.navigator.target_desired_distance + 0.05:
		_faults.append("Claimed %s from %.2f m away." % [stop.name, gap])


func _on_stop_missed(stop: Marker3D) -> void:
	_faults.append("Gave up on %s: %s" % [stop.name, _demo.navigator.stats_result])
