extends "res://automation/check.gd"
## Watches the guards, the couriers and the fish, then tries the switches and a click.
## Everything is judged by positions and physics rays, and nothing by VoxNav's own queries.

const Guard := preload("res://tactics/guard.gd")
const Tactics := preload("res://tactics/tactics.gd")
const Walker := preload("res://common/tint.gd")
const SECONDS := 24.0
const SWITCHED_SECONDS := 16.0
## The physics layer of the level.
const LEVEL := 1
## How near a post counts as visiting it, in metres.
const NEAR := 1.5
## Half the angle of the player's view, in degrees.
const HALF_VIEW := 60.0
## Where the player is sent, outside the yard.
const RETREAT := Vector3(-6.5, 0.0, 4.0)
const TOLERANCE := 0.05

var _demo: Tactics
var _faults: Dictionary[String, bool] = {}
## What each walker has done. The keys are such as "Guard1 took cover".
var _deeds: Dictionary[String, bool] = {}
## The indices of the posts that each walker has come to, since it last left its round.
var _visits: Dictionary[Walker, Array] = {}
var _player_rest := 0
var _ticks_on_road := 0
var _ticks_by_road := 0
var _school := AABB()


func _initialize() -> void:
	_demo = await open("res://tactics/tactics.tscn")
	await fly(0.5)
	_school.position = (_demo.get_node("Fish") as NavCrowd3D).get_positions()[0]
	await fly(SECONDS, _watch)
	for guard in _demo.guards:
		_expect_deeds(guard, ["took cover", "flanked"])
	for courier: Walker in _demo.get_node("Couriers").get_children():
		_expect_deeds(courier, ["took the gate" if _is_red(courier) else "went round the wall"])
	var share := _road_share()
	_expect(share > 0.9, "the couriers left the road")
	_expect(_school.size.x > 8.0, "the fish didn't cross the pond")

	(_demo.get_node("%GateSwitch") as CheckButton).button_pressed = false
	(_demo.get_node("%RoadSwitch") as CheckButton).button_pressed = false
	_click(RETREAT)
	await fly(SWITCHED_SECONDS, _watch)
	var switched_share := _road_share()
	_expect(switched_share < 0.5, "the couriers kept to a road that is no cheaper")
	for courier: Walker in _demo.get_node("Couriers").get_children():
		_expect_deeds(courier, ["took the gate", "walked its round"])
	for guard in _demo.guards:
		_expect_deeds(guard, ["walked its round"])
	_expect(_demo.player.global_position.distance_to(RETREAT) < NEAR, "the player ignored a click")

	print("On the road: %.0f%%, and %.0f%% with it off." % [share * 100, switched_share * 100])
	for fault in _faults:
		print("Fault: %s." % fault)
	conclude(_faults.is_empty(), "guards, couriers and fish kept to their places and areas")


func _watch() -> void:
	var is_player_still := (_demo.player as Node as CharacterBody3D).velocity.length() < 0.01
	_player_rest = _player_rest + 1 if is_player_still else 0
	for guard in _demo.guards:
		_watch_guard(guard)
	for courier: Walker in _demo.get_node("Couriers").get_children():
		_watch_round(courier)
		_watch_gate(courier)
		_watch_road(courier)
	_watch_gate(_demo.player)
	for fish in (_demo.get_node("Fish") as NavCrowd3D).get_positions():
		_school = _school.expand(fish)
		_expect(_is_in_water(fish), "a fish left the water")


func _watch_guard(guard: Guard) -> void:
	if guard.state == Guard.State.PATROL:
		_watch_round(guard)
		return
	_visits.erase(guard)
	var has_arrived := guard.navigator.has_place() and guard.navigator.is_navigation_finished()
	# A place may be out of date for a moment after the player has moved.
	if not has_arrived or not guard.intruder or _player_rest < Engine.physics_ticks_per_second:
		return
	var ray := PhysicsRayQueryParameters3D.create(
		guard.intruder.global_position, guard.eyes.global_position, LEVEL
	)
	var is_seen := _demo.get_world_3d().direct_space_state.intersect_ray(ray).is_empty()
	if guard.state == Guard.State.COVER:
		_note(guard, "took cover")
		_expect(not is_seen, "%s was seen in its cover" % guard.name)
	else:
		_note(guard, "flanked")
		var offset := _demo.player.to_local(guard.global_position)
		var is_aside := rad_to_deg(offset.angle_to(Vector3.FORWARD)) > HALF_VIEW
		var is_in_range := offset.length() < guard.flank.max_distance + 0.3
		_expect(is_seen and is_in_range, "%s had no shot from its flank" % guard.name)
		_expect(is_aside, "%s flanked from the front" % guard.name)


## A walker must come to its posts in their order. Three in a row count as a round.
func _watch_round(walker: Walker) -> void:
	var posts: Array = walker.navigator.patrol_points
	var visits: Array = _visits.get_or_add(walker, [])
	for index in posts.size():
		var post: Node3D = walker.navigator.get_node(posts[index])
		var is_there := post.global_position.distance_to(walker.global_position) < NEAR
		if is_there and (visits.is_empty() or visits[-1] != index):
			var is_next: bool = visits.is_empty() or index == (visits[-1] + 1) % posts.size()
			_expect(is_next, "%s skipped a post" % walker.name)
			visits.append(index)
	if visits.size() >= 3:
		_note(walker, "walked its round")


func _watch_gate(walker: Walker) -> void:
	var gate: NavArea3D = _demo.get_node("Level/Gate/NavArea3D")
	if _is_in_box(walker, gate, 0.0):
		_note(walker, "took the gate")
		var is_open := not (_demo.get_node("%GateSwitch") as CheckButton).button_pressed
		_expect(is_open or _is_red(walker), "%s was in the red team's gate" % walker.name)
	elif absf(walker.global_position.x - gate.global_position.x) < 0.2:
		_note(walker, "went round the wall")
		_expect(not _is_red(walker), "%s shunned its own gate" % walker.name)


## Counts only where the road bends away from the straight line.
func _watch_road(courier: Walker) -> void:
	if courier.global_position.x < -17.0 or courier.global_position.x > -8.0:
		return
	_ticks_by_road += 1
	for stretch: NavArea3D in get_nodes_in_group(&"roads"):
		# Paths keep to the edge of a bend, and a courier steps over it to pass another.
		if _is_in_box(courier, stretch, 1.0):
			_ticks_on_road += 1
			return


## Since the last call.
func _road_share() -> float:
	var share := float(_ticks_on_road) / _ticks_by_road
	_ticks_on_road = 0
	_ticks_by_road = 0
	return share


func _click(to: Vector3) -> void:
	var event := InputEventMouseButton.new()
	event.button_index = MOUSE_BUTTON_LEFT
	event.position = root.get_camera_3d().unproject_position(to)
	for is_pressed: bool in [true, false]:
		event.pressed = is_pressed
		root.push_input(event, true)


func _is_red(walker: Walker) -> bool:
	return walker.name.begins_with("Red")


func _is_in_box(walker: Walker, area: NavArea3D, margin: float) -> bool:
	var box := AABB(-area.size / 2.0, area.size).grow(margin)
	return box.has_point(area.to_local(walker.global_position + Vector3.UP * 0.2))


func _is_in_water(fish: Vector3) -> bool:
	var radius := (_demo.get_node("Fish") as NavCrowd3D).settings.agent_radius - TOLERANCE
	for part: CollisionShape3D in _demo.get_node("Level/Pond").find_children(
		"", "CollisionShape3D"
	):
		var water := part.shape as CylinderShape3D
		var offset := part.to_local(fish)
		var is_under := absf(offset.y) + radius < water.height / 2.0
		if is_under and offset.slide(Vector3.UP).length() < water.radius:
			return true
	return false


func _note(walker: Walker, deed: String) -> void:
	_deeds["%s %s" % [walker.name, deed]] = true


func _expect_deeds(walker: Walker, deeds: Array[String]) -> void:
	for deed in deeds:
		_expect(_deeds.has("%s %s" % [walker.name, deed]), "%s never %s" % [walker.name, deed])


func _expect(is_so: bool, fault: String) -> void:
	if not is_so:
		_faults[fault] = true
