extends "res://automation/check.gd"
## Both companions must follow the player to the summit, each by jumps within its own limits,
## and ride the platform. Then the keys must make the player jump.

const Jumper := preload("res://platformer/jumper.gd")
const Platformer := preload("res://platformer/platformer.gd")
const MAX_SECONDS := 50


## What a companion did, by what was under its feet.
class Record:
	var last_foothold := Vector3.ZERO
	var highest_jump := 0.0
	var longest_jump := 0.0
	var ride := 0.0
	var lowest := INF
	var flattest := 1.0
	var tallest := 1.0


var _demo: Platformer
var _records: Dictionary[Jumper, Record] = {}


func _initialize() -> void:
	_demo = await open("res://platformer/platformer.tscn")
	for companion in _demo.companions:
		_records[companion] = Record.new()
		_records[companion].last_foothold = companion.position
	for _second in MAX_SECONDS:
		if _demo.stops_made < 2:
			await fly(1.0, _watch)
	var is_success := _demo.stops_made >= 2
	for companion in _demo.companions:
		is_success = _judge(companion) and is_success
	var high := _records[_demo.companions[0]]
	is_success = is_success and high.highest_jump > 1.8 and high.longest_jump > 3.5
	is_success = await _jumps_by_key() and is_success
	conclude(is_success, "both companions followed to the summit, and the keys work")


func _watch() -> void:
	for companion in _records:
		var record := _records[companion]
		var feet := companion.position
		record.lowest = minf(record.lowest, feet.y)
		record.flattest = minf(record.flattest, companion.model.scale.y)
		record.tallest = maxf(record.tallest, companion.model.scale.y)
		var ground := collider_along(feet + Vector3.UP * 0.1, Vector3.DOWN * 0.2)
		if not ground:
			continue
		var move := feet - record.last_foothold
		record.last_foothold = feet
		record.highest_jump = maxf(record.highest_jump, move.y)
		record.longest_jump = maxf(record.longest_jump, move.slide(Vector3.UP).length())
		if ground is AnimatableBody3D and move.length() < 0.2:
			record.ride += move.x


func _judge(companion: Jumper) -> bool:
	var record := _records[companion]
	var figures := [companion.name, record.highest_jump, record.longest_jump, record.ride]
	print("%s jumped %.1f m up and %.1f m across, and went %.1f m on the platform." % figures)
	# The platform moves on while a companion is in the air.
	var slack := 1.0
	return (
		record.highest_jump <= companion.navigator.settings.max_jump_height
		and record.longest_jump <= companion.navigator.settings.max_jump_distance + slack
		and record.ride > 2.0
		and record.lowest > -0.1
		and record.flattest < 0.8
		and record.tallest > 1.2
	)


func _jumps_by_key() -> bool:
	# Space does nothing in the air, so the follower must first land and come to rest.
	while _demo.player.navigator.is_in_link():
		await physics_frame
	_demo.player.navigator.stop()
	await fly(1.0)
	var before := _demo.player.position.y
	var event := InputEventKey.new()
	event.keycode = KEY_SPACE
	event.pressed = true
	Input.parse_input_event(event)
	await fly(0.7)
	var rise := _demo.player.position.y - before
	print("Space lifted the player by %.1f m." % rise)
	return rise > 2.0 and not _demo.player.follower.enabled
