extends SceneTree
## Flies the chase with no window, for `cargo xtask demo --headless`, and judges it: every
## drone must catch the target on every storey, and none may touch anything.

const Chase := preload("res://drone_chase/drone_chase.gd")
const SCENE := preload("res://drone_chase/drone_chase.tscn")

const STOREYS := 3
const STOREY_HEIGHT := 4.4
## The flight lasts for a whole tour of the target's, then until every drone has succeeded.
const MIN_SECONDS := 90.0
const MAX_SECONDS := 600.0
## How far the target may have moved since a navigator last heard where it was.
const CATCH_SLACK := 0.2

var _chase: Chase
var _records: Array[Record] = []


## What one drone has done.
class Record:
	var drone: Chase.Drone
	var catches := 0
	var storeys: Array[int] = []
	var fault := ""

	func _init(watched: Chase.Drone) -> void:
		drone = watched
		drone.caught_target.connect(_on_caught_target)

	func look_for_contact() -> void:
		if drone.get_slide_collision_count() > 0:
			var contact := drone.get_slide_collision(0)
			fault = "touched %s at %s" % [contact.get_collider(), contact.get_position()]

	func is_complete() -> bool:
		return storeys.size() == STOREYS

	func has_fault() -> bool:
		return not fault.is_empty()

	func _on_caught_target() -> void:
		var gap := drone.global_position.distance_to(drone.target.global_position)
		if gap > drone.navigator.target_desired_distance + CATCH_SLACK:
			fault = "claimed a catch from %.1f m away" % gap
		catches += 1
		var storey := floori(drone.target.global_position.y / STOREY_HEIGHT) + 1
		if storey not in storeys:
			storeys.append(storey)
			storeys.sort()


func _initialize() -> void:
	_chase = SCENE.instantiate()
	root.add_child(_chase)
	await _chase.ready
	# Simulated time races ahead of the bake's thread, so the flight's clock starts after it.
	var error: int = await _chase.mapper.bake_finished
	if error != OK:
		print("Failure: the bake ended with: %s." % error_string(error))
		quit(1)
		return
	print("Baked %s." % _chase.describe_bake())
	var seconds := await _fly()
	quit(0 if _report(seconds) else 1)


## Returns the simulated seconds flown.
func _fly() -> float:
	for drone in _chase.drones:
		_records.append(Record.new(drone))
	var seconds := 0.0
	while not _is_over(seconds):
		await physics_frame
		seconds += 1.0 / Engine.physics_ticks_per_second
		for record in _records:
			record.look_for_contact()
	return seconds


func _is_over(seconds: float) -> bool:
	if _records.any(func(record: Record) -> bool: return record.has_fault()):
		return true
	if _records.all(func(record: Record) -> bool: return record.is_complete()):
		return seconds >= MIN_SECONDS
	return seconds >= MAX_SECONDS


## Prints the outcome, and returns whether it is a success.
func _report(seconds: float) -> bool:
	print("Found %s; %d searches failed." % [_chase.describe_searches(), _chase.paths_failed])
	print("Reached the target %d times in %.0f simulated seconds:" % [_chase.catches, seconds])
	for record in _records:
		print("  %s: %d times, on storeys %s" % [record.drone.name, record.catches, record.storeys])

	var failure := _failure()
	if failure.is_empty():
		print("Success: every drone caught the target on every storey, and touched nothing.")
	else:
		print("Failure: %s." % failure)
	return failure.is_empty()


func _failure() -> String:
	for record in _records:
		if record.has_fault():
			return "%s %s" % [record.drone.name, record.fault]
	for record in _records:
		if not record.is_complete():
			var values := [record.drone.name, record.drone.global_position]
			return "%s missed a storey, and ended at %s" % values
	return "the scene has no drones" if _records.is_empty() else ""
