extends "res://automation/check.gd"
## The couriers must use both doors and the hole in the wall, and touch nothing.

const Doors := preload("res://doors/doors.gd")

var _demo: Doors
var _contacts := 0
var _uses: Dictionary[Area3D, int] = {}


func _initialize() -> void:
	_demo = await open("res://doors/doors.tscn")
	for way: String in ["FrontDoor", "BackDoor", "BrickWall"]:
		_uses[_demo.get_node(way + "/Sensor") as Area3D] = 0
	await fly(40.0, _watch)
	var values := [_demo.deliveries, _contacts, _uses.values()]
	print("%d deliveries, %d contacts; ticks in the doors and the wall: %s." % values)
	var is_busy := _demo.deliveries >= 2 * _demo.couriers.size()
	conclude(
		is_busy and _contacts == 0 and 0 not in _uses.values(),
		"the couriers went through both doors and the wall, and touched nothing"
	)


func _watch() -> void:
	# Or simulated time would race ahead of the rebake's thread.
	if _demo.mapper.is_rebaking():
		OS.delay_msec(16)
	for courier: Node3D in _demo.couriers:
		_contacts += (courier as RigidBody3D).get_contact_count()
	for sensor in _uses:
		for body in sensor.get_overlapping_bodies():
			_uses[sensor] += int(absf(sensor.to_local(body.global_position).x) < 0.2)
