extends Node
## Does random things to a level in every frame, and from inside signals, and notes what goes wrong.

## For each line that a deliberate misuse prints.
signal complained(text, is_warning)

const Level := preload("level.gd")
const Listener := preload("res://support/listener.gd")
const Rooms := preload("res://support/rooms.gd")
const THINGS := 12
## How often each action is drawn.
const WEIGHTS := {
	_retarget = 40,
	_solve = 30,
	_stop = 2,
	_change_limits = 4,
	_replace_agent = 8,
	_reparent_agent = 8,
	_arm_signal = 10,
	_move_thing = 8,
	_replace_thing = 2,
	_edit = 2,
	_rebake_region = 1,
	_bake = 0.4,
	_swap_data = 0.2,
	_readd_mapper = 0.2,
	_add_or_free_annex = 1,
	_switch_streaming = 0.15,
	_move_anchor = 1,
	_add_or_free_crate = 1,
	_pause = 0.4,
	_switch_threads = 0.4,
	_ask_in_task = 2,
	_misuse = 0.05,
}

var random := RandomNumberGenerator.new()
var agent_count := 500
var problems := []
var asked := 0
var answered := 0
var paths := 0

var _level
var _room: PackedScene
var _listener := Listener.new()
## The tasks that are under way, each with the list that it puts its result in.
var _tasks := {}


func _ready():
	OS.add_logger(_listener)


func _exit_tree():
	OS.remove_logger(_listener)


## Builds a scene, shakes it, and frees it with work under way.
func blow(frames):
	if not _room:
		_room = await Rooms.saved(self, [2.0, 2.0, 2.0, 0.0], 0.5)
	_level = Level.new()
	_level.room = _room
	_level.random = random
	add_child(_level)
	_level.build()
	for _index in agent_count:
		_add_agent()
	for _index in THINGS:
		_level.add_thing()
	for _frame in frames:
		await (get_tree().physics_frame if random.randf() < 0.5 else get_tree().process_frame)
		for _action in 3:
			_act()
		get_tree().paused = get_tree().paused and random.randf() < 0.8
	_join_tasks()
	var level = _level
	_level = null
	level.free()
	get_tree().paused = false
	await _settle()


func _settle():
	var deadline = Time.get_ticks_msec() + 20000
	while answered < asked and Time.get_ticks_msec() < deadline:
		await get_tree().process_frame
	for _frame in 3:
		await get_tree().process_frame
	NavigatorManager.get_singleton().use_threads = false
	if answered != asked:
		problems.append("%d requests got %d answers" % [asked, answered])
	_expect_silence()


func _expect_silence():
	for line in _listener.heard:
		# A saved map warns of the crates that have come since its bake.
		if "The level has colliders that its saved map lacks." in line[0]:
			complained.emit(line[0], line[1])
		else:
			problems.append("printed: " + line[0])
	_listener.heard.clear()


func _act():
	if _level:
		call(WEIGHTS.keys()[random.rand_weighted(WEIGHTS.values())])


func _add_agent():
	_level.add_agent().path_ready.connect(_judge)


func _judge(result):
	paths += int(result.path.size() > 1)
	var wall = _level.wall_across(result) if _level else null
	if wall != null:
		problems.append("the path %s runs through the wall %s" % [result.path, wall])


func _retarget():
	_level.any(_level.navigators).target_position = _level.point()


func _stop():
	_level.any(_level.navigators).stop()


## Changes how an agent jumps or flies, perhaps while it is in the air.
func _change_limits():
	var navigator = _level.any(_level.navigators)
	var settings = navigator.settings
	if settings.id == Level.WALKER:
		settings.max_jump_height = _level.any([-1.0, 0.0, 1.0])
	elif settings.min_turn_radius > 0:
		settings.min_turn_radius = random.randf_range(0.5, 4)
		navigator.get_parent().get_child(-1).min_speed = _level.any([0.0, 2.0, 6.0])


func _solve():
	var solver = NavPathSolver.new()
	solver.path_ready.connect(_on_answer)
	var settings = _level.any_settings()
	var heading = _level.any([Vector3.ZERO, _level.point()])
	if solver.solve(_level.mapper, _level.point(), _level.point(), settings, heading) == OK:
		asked += 1
		if random.randf() < 0.1:
			solver.cancel()


func _on_answer(result):
	answered += 1
	_judge(result)
	if random.randf() < 0.2:
		_act()


func _replace_agent():
	var navigator = _level.any(_level.navigators)
	_level.navigators.erase(navigator)
	# Godot refuses to free a node at once while it emits a signal.
	navigator.get_parent().queue_free()
	_add_agent()


func _reparent_agent():
	_level.any(_level.navigators).get_parent().reparent(_level.any(_level.homes))


func _arm_signal():
	var navigator = _level.any(_level.navigators)
	var signals = [navigator.path_changed, navigator.waypoint_reached, navigator.path_ready]
	signals += [navigator.navigation_finished, navigator.velocity_computed]
	signals += [navigator.area_entered, navigator.area_exited]
	signals += [_level.mapper.map_changed, _level.mapper.bake_finished]
	var follower = navigator.get_parent().get_child(-1)
	signals += [follower.took_off, follower.landed]
	var chosen = _level.any(signals)
	if not chosen.is_connected(_on_signal):
		chosen.connect(_on_signal, CONNECT_ONE_SHOT)


func _on_signal(_argument = null):
	_act()


func _move_thing():
	_level.any(_level.things).position = _level.point()


func _replace_thing():
	_level.things.pop_front().free()
	_level.add_thing()


func _box():
	return AABB(_level.point(), Vector3.ONE * random.randf_range(0.5, 4))


## No edit opens a wall: a cost would.
func _edit():
	if _level.mapper.is_baked():
		if random.randf() < 0.1:
			_level.mapper.clear_edits()
		else:
			_level.mapper.set_blocking_in_box(_box(), 1.0)


func _rebake_region():
	if _level.mapper.is_baked():
		_level.mapper.rebake_region(_box())


func _bake():
	if _level.mapper.is_baking():
		_level.mapper.cancel_bake()
	_level.mapper.bake(random.randf() < 0.8)


func _swap_data():
	var copy = _level.mapper.data.duplicate()
	_level.mapper.data = null
	_level.mapper.data = copy


func _readd_mapper():
	_level.remove_child(_level.mapper)
	_level.add_child(_level.mapper)


func _add_or_free_annex():
	if _level.annexes.size() > random.randi() % 4:
		_level.annexes.pop_front().free()
	else:
		_level.add_annex()


func _switch_streaming():
	_level.mapper.streaming = not _level.mapper.streaming


func _move_anchor():
	_level.anchor.position = _level.point() * _level.any([1, 1, 1, 1, 100])
	_level.anchor.radius = _level.any([10.0, 30.0])


func _add_or_free_crate():
	if _level.crates.size() > random.randi() % 4:
		_level.crates.pop_front().free()
	else:
		_level.add_crate()


func _pause():
	get_tree().paused = true


func _switch_threads():
	NavigatorManager.get_singleton().use_threads = random.randf() < 0.5


## The task runs on while the main thread bakes, edits and swaps the map.
func _ask_in_task():
	if _tasks.size() > 3:
		_join_tasks()
	var results = []
	var find = _level.mapper.find_path.bind(_level.point(), _level.point(), _level.any_settings())
	_tasks[WorkerThreadPool.add_task(func(): results.append(find.call()))] = results


func _join_tasks():
	for task in _tasks:
		WorkerThreadPool.wait_for_task_completion(task)
		_judge(_tasks[task][0])
	_tasks.clear()


func _misuse():
	_expect_silence()
	var navigator = _level.any(_level.navigators)
	match random.randi() % 4:
		0:
			navigator.target_position = Vector3.ONE * NAN
		1:
			navigator.radius = -INF
		2:
			var bytes = _level.mapper.data.baked_bytes
			NavigationMapData.new().baked_bytes = bytes.slice(0, bytes.size() / 2)
		3:
			WorkerThreadPool.wait_for_task_completion(WorkerThreadPool.add_task(_level.mapper.bake))
	for line in _listener.heard:
		complained.emit(line[0], line[1])
	_listener.heard.clear()
