extends "res://automation/check.gd"
## Each person must reach every stop, upstairs and behind the door too, and touch only floors.

const Home := preload("res://home/home.gd")

const MAX_SECONDS := 300

var _demo: Home
## The visits that have yet to be made.
var _due: Array[String] = []
var _faults: Array[String] = []


func _initialize() -> void:
	_demo = await open("res://home/home.tscn")
	for person in _demo.people:
		for stop in _demo.stops:
			_due.append(_visit(person, stop))
	_demo.stop_reached.connect(_on_stop_reached)
	_demo.touched.connect(_on_touched)
	var seconds := 0
	var shut_seconds := 0
	while not _due.is_empty() and _faults.is_empty() and seconds < MAX_SECONDS:
		await fly(1.0)
		seconds += 1
		shut_seconds += int(not _demo.door.is_open)
	var values := [_demo.arrivals, seconds, shut_seconds, _demo.contacts]
	print("%d arrivals in %d simulated seconds, %d with the door shut, and %d contacts." % values)
	for fault: String in _faults.slice(0, 5) + _due:
		print(fault)
	conclude(
		_due.is_empty() and _faults.is_empty() and shut_seconds > 0,
		"four people reached every room, by the stairs and the door, and touched only floors"
	)


func _visit(person: CharacterBody3D, stop: Marker3D) -> String:
	return "%s has not been to: %s." % [person.name, stop.name]


func _on_stop_reached(person: CharacterBody3D, stop: Marker3D) -> void:
	if person.global_position.distance_to(stop.global_position) < 0.4:
		_due.erase(_visit(person, stop))


func _on_touched(person: CharacterBody3D, contact: KinematicCollision3D) -> void:
	_faults.append(
		"%s touched %s at %s." % [person.name, contact.get_collider(), contact.get_position()]
	)
