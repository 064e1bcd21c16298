extends SceneTree
## Compares crowds of walkers with Godot's NavigationAgent3D, at 60 ticks a second in real time.
##
## Each argument after `--` picks the rows whose name contains it. `voxnav` or `godot` picks a side.

const CpuClock := preload("cpu_clock.gd")
const Driver := preload("crowd_driver.gd")
const Level := preload("crowd_level.gd")
const World := preload("res://support/world.gd")
const SIDES := ["voxnav", "godot"]
const RADIUS := 0.4
## Counted from the tick in which the targets are given, so they include the searches.
const TICKS := 300
const IDLE_TICKS := 120
const CALL_TICKS := 160
const SETTLING_TICKS := 20
const DEFAULTS := {count = 1000, trips = "far", avoids = false, follows = false, share_of = ""}
## An idle row has no script running, and names the moving row that it is a share of.
const ROWS := {
	"steer": {title = "1,000 by script, avoiding", avoids = true},
	"cross": {title = "1,000 by script, avoiding, two groups", avoids = true, trips = "crossing"},
	"move": {title = "1,000 by script"},
	"follow-plain": {title = "2,000 followers", count = 2000, follows = true},
	"follow-avoid":
	{title = "2,000 followers, avoiding", count = 2000, follows = true, avoids = true},
	"idle-none": {title = "1,000 with no target", share_of = "move"},
	"idle-arrived": {title = "1,000 at their target", share_of = "move", trips = "near"},
	"idle-avoid": {title = "1,000 with no target, avoiding", share_of = "steer", avoids = true},
	"calls": {},
}
const CALLS := {
	Driver.Call.GETTER: "max_speed",
	Driver.Call.IS_FINISHED: "is_navigation_finished()",
	Driver.Call.NEXT_POSITION: "get_next_path_position()",
}

var _sides := []
var _clock := CpuClock.new()
var _level := Level.new()
var _settings: NavPathSettings = World.walker({agent_radius = RADIUS})
var _peer_driver := GDScript.new()
## Milliseconds a tick, by row and side. The row "empty" is the level with no agents.
var _msec := {}

var _scene: Node3D
var _driver: Node
var _agents := []
var _trips := []


func _initialize():
	var words = Array(OS.get_cmdline_user_args())
	_sides = SIDES.filter(func(side): return side in words)
	if _sides.is_empty():
		_sides = SIDES
	var names = _pick_rows(words.filter(func(word): return word not in SIDES))
	if names.is_empty():
		quit(1)
		return
	var source = (Driver as GDScript).source_code
	_peer_driver.source_code = source.replace("Navigator3D", "NavigationAgent3D")
	_peer_driver.reload()
	await process_frame
	root.add_child(_clock)
	Engine.max_fps = 60
	# A frame then has one physics tick, however slow it is.
	Engine.max_physics_steps_per_frame = 1
	if _clock.has_cpu_time:
		print("Times are the CPU time of all threads, for each physics tick.")
	else:
		print("Times are the main thread's wall time for each tick: this system gives no CPU time.")
	print("Idle rows subtract the empty level, and give their share of the same crowd moving.\n")
	print("| Row | What | VoxNav | Godot | Ratio | VoxNav nearer | Godot nearer |")
	print("|---|---|--:|--:|--:|--:|--:|")
	for row_name in names:
		var row = ROWS[row_name].merged(DEFAULTS)
		if row_name == "calls":
			await _report_calls(row)
		elif row.share_of:
			await _report_idle(row_name, row)
		else:
			await _report_moving(row_name, row)
	quit()


func _pick_rows(words):
	for word in words:
		if not ROWS.keys().any(func(row_name): return word in row_name):
			printerr('No row matches "%s". The rows are %s.' % [word, ", ".join(ROWS.keys())])
			return []
	# The idle rows together also run the rows that they are a share of.
	if "idle" in words:
		words += ["steer", "move"]
	return ROWS.keys().filter(
		func(row_name): return words.is_empty() or words.any(func(word): return word in row_name)
	)


func _report_moving(row_name, row):
	var cells = {}
	var nearer = {}
	_msec[row_name] = {}
	for side in _sides:
		await _build(side, row)
		var distance = _mean_distance()
		_clock.start()
		_give_targets()
		await _wait(TICKS)
		_msec[row_name][side] = _clock.elapsed_usec() / 1000.0 / TICKS
		cells[side] = "%.2f ms" % _msec[row_name][side]
		nearer[side] = "%.1f m" % (distance - _mean_distance())
	_print_row(row_name, row.title, _msec[row_name], cells, nearer)


func _report_idle(row_name, row):
	if "empty" not in _msec:
		_msec.empty = {}
		for side in _sides:
			await _build(side, {count = 0}.merged(DEFAULTS))
			_msec.empty[side] = await _time_idle()
	var times = {}
	var cells = {}
	for side in _sides:
		await _build(side, row)
		if row.trips == "near":
			await _arrive(side)
		times[side] = await _time_idle() - _msec.empty[side]
		cells[side] = "%.3f ms" % times[side]
		if row.share_of in _msec:
			var moving = _msec[row.share_of][side] - _msec.empty[side]
			cells[side] += " (%.1f%%)" % (100.0 * times[side] / moving)
	_print_row(row_name, row.title, times, cells)


func _time_idle():
	_driver.set_physics_process(false)
	await _wait(SETTLING_TICKS)
	_clock.start()
	await _wait(IDLE_TICKS)
	return _clock.elapsed_usec() / 1000.0 / IDLE_TICKS


func _arrive(side):
	_give_targets()
	var moving = _agents
	for _tick in TICKS:
		await physics_frame
		moving = moving.filter(func(agent): return not agent.is_navigation_finished())
		if moving.is_empty():
			return
	printerr("%d agents of %s have not arrived, so the row is not idle." % [moving.size(), side])


## These are wall times: the median over many ticks, less the cost of the empty loop.
func _report_calls(row):
	var nsec = {}
	for side in _sides:
		await _build(side, row)
		_give_targets()
		await _wait(IDLE_TICKS)
		nsec[side] = await _time_calls()
	for on_one_agent in [true, false]:
		for kind in CALLS:
			var times = {}
			var cells = {}
			for side in _sides:
				var empty_loop = nsec[side][[Driver.Call.NONE, on_one_agent]]
				times[side] = nsec[side][[kind, on_one_agent]] - empty_loop
				cells[side] = "%.0f ns" % times[side]
			var how = "repeated on one" if on_one_agent else "once a tick on 1,000"
			_print_row("calls", "`%s`, %s" % [CALLS[kind], how], times, cells)


## Each tick times one kind of call, before the driver steers, so it is each agent's first call.
func _time_calls():
	var samples = {}
	for tick in CALL_TICKS:
		await physics_frame
		var kind = tick % Driver.Call.size()
		for on_one_agent in [false, true]:
			var sample = _driver.time_call(kind, on_one_agent)
			samples.get_or_add([kind, on_one_agent], []).append(sample)
	var medians = {}
	for key in samples:
		samples[key].sort()
		medians[key] = samples[key][samples[key].size() >> 1]
	return medians


## Replaces the scene with one side's level and crowd. No agent has a target yet.
func _build(side, row):
	if _scene:
		_scene.free()
	_scene = Node3D.new()
	root.add_child(_scene)
	var is_ours = side == "voxnav"
	if is_ours:
		await _level.build_for_voxnav(_scene, _settings)
	else:
		await _level.build_for_godot(_scene)
	_driver = Driver.new() if is_ours else _peer_driver.new()
	_driver.avoids = row.avoids
	_scene.add_child(_driver)
	_driver.set_physics_process(false)
	_trips = _level.trips(row.count, row.trips)
	_agents = []
	for trip in _trips:
		var body = Node3D.new()
		body.position = trip[0]
		var agent = Navigator3D.new() if is_ours else NavigationAgent3D.new()
		if is_ours:
			agent.settings = _settings
		else:
			agent.radius = RADIUS
		agent.avoidance_enabled = row.avoids
		body.add_child(agent)
		if is_ours and row.follows:
			var follower = NavFollower3D.new()
			follower.speed = Driver.SPEED
			body.add_child(follower)
		else:
			_driver.add(agent, body)
		_scene.add_child(body)
		_agents.append(agent)
	await _wait(SETTLING_TICKS)


func _give_targets():
	for index in _agents.size():
		_agents[index].target_position = _trips[index][1]
	_driver.set_physics_process(true)


## Heights are left out, because Godot's mesh lies above the floor.
func _mean_distance():
	var sum = 0.0
	for index in _agents.size():
		var offset = _trips[index][1] - _agents[index].get_parent().position
		sum += Vector2(offset.x, offset.z).length()
	return sum / _agents.size()


func _wait(ticks):
	for _tick in ticks:
		await physics_frame


## Each dictionary is by side. A difference of noisy times can be negative, and then has no ratio.
func _print_row(row_name, title, times, cells, nearer := {}):
	var has_ratio = times.size() == 2 and times.values().min() > 0.0
	var columns = [row_name, title] + SIDES.map(func(side): return cells.get(side, "-"))
	columns.append("%.2f" % (times.voxnav / times.godot) if has_ratio else "-")
	columns += SIDES.map(func(side): return nearer.get(side, "-"))
	print("| %s |" % " | ".join(columns))
